"""From latent vectors to positions on a map."""
