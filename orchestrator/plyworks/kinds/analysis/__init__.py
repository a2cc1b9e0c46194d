"""Analysis jobs: a list of searches, batched when they are small and shared when large."""
