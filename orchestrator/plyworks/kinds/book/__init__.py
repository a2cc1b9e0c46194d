"""Book jobs: an opening book that grows by drop-out priority, or a complete winning strategy."""
