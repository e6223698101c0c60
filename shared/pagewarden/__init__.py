"""What every Pagewarden service shares: messages, settings, the bus, the store and the reading of pages."""
