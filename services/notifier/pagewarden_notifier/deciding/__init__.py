"""Pure decisions: from a reading and what was known before, to what is known now and what must be said."""
