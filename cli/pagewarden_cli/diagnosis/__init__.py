"""What `pagewarden doctor` looks at. Each part gives its findings, and changes nothing."""
