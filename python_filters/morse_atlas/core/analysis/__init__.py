"""What can be read from latents and images: clusters, groups, differences and periods."""
