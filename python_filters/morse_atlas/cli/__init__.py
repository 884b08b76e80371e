"""The morse-atlas command."""
