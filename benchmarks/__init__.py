"""Each module's main() measures one thing beside its peer and prints Markdown tables."""
