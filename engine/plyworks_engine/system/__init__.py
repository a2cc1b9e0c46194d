"""What the host provides: cores, memory and source files."""
