"""The `pagewarden` command: the one place that wires services together."""

__version__ = "0.1.0"
