"""Trained weights: their file, the network that they make, and how an engine is given them."""
