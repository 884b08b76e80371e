"""From latent vectors to a map, and what can be read from it."""
