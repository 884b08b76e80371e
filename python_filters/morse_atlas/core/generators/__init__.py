"""Generated fields: the papers' data sets, and what the shipped models learn from."""
