"""A client's way to its cluster: straight to Redis, or through a server."""
