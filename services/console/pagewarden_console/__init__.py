"""The web pages and the HTTP API. It changes watches by publishing requests, as any team does."""
