"""Trains the NNUE from self-play. The cluster's training job runs these steps as tasks."""
