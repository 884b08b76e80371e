"""VTK algorithms that convert data, call the core, and report progress and errors."""
