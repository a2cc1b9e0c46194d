"""Scripts that fit the weights in the engine."""
