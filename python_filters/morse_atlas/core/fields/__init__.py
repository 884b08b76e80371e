"""Collections of scalar fields, read in batches."""
