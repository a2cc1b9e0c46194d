"""The routes that belong to no feature. A module of routes, here or in a feature, may define:

- `router`, whose routes need the server's token, if it has one.
- `open_router`, whose routes need no token, and so must check for themselves who is asking.
- `lifespan(site)`, an asynchronous context manager that spans the server's life.
"""
