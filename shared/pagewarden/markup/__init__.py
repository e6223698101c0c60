"""What can be told of a page without parsing it. The engine and the fetcher share it."""
