"""Speed and scale. `make bench` runs it; docs/performance.md has the method."""
