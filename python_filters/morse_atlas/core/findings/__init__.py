"""What tracks say when they are taken together: their statistics, and matches across runs."""
