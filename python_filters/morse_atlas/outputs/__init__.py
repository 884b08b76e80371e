"""Output folders and saved views: writing them, and opening them again."""
