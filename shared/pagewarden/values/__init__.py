"""Values as the world writes them: one module of pure functions for each type."""
