"""What a process knows of its own machine and installation."""
