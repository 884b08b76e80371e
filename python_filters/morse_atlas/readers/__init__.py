"""Users' files, as field collections, points and labels."""
