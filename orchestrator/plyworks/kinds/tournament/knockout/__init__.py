"""A knockout: its bracket, its seeds, its planner and its part of the result."""
