"""The one pipeline, from a collection to a map. Every interface is an adapter of it."""
