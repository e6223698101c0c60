"""Getting recorded events to webhooks and channels."""
