"""The release number, and that of the format in which results are stored."""

__version__ = "0.4.0"
FORMAT_VERSION = 4
