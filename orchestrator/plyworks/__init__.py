"""A distributed game-engine cluster with a job queue."""
