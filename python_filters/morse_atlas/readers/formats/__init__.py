"""One module per file format, each of which names the variables in a file."""
