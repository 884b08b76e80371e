"""Pictures of results: maps, galleries, curves and barcodes, and their colours."""
