"""Players as users describe them. Those who play are in `plyworks_workers.players`."""
