"""What is remembered of a site: where each field lives, how to know it again, and how that has changed."""
