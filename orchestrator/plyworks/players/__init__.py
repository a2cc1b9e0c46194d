"""Players as users describe them. The code that runs them is in `plyworks_workers.players`."""
