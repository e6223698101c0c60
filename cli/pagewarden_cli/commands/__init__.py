"""One module for each command. Each is imported only when its command runs, so that start-up stays quick."""
