"""What the witnesses know of adverts for property."""
