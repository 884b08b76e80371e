"""The Morse complex of a field: flow, saddles, persistence pairs and cells."""
