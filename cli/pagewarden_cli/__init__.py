"""The `pagewarden` command: the one place that wires services together."""
