"""What the latents say of a member: its label, and which others are like it."""
