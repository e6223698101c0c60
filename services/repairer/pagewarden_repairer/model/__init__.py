"""The model ladder. A model only ever points at the page: what ships is read by a recipe, and verified."""
