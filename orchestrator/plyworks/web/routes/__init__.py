"""The routes that belong to no feature. A module of routes, here or in a feature, defines:

- `router`, each of whose routes declares the right that it needs: see `api/callers.py`.
- Optionally `lifespan(site)`, an asynchronous context manager that spans the server's life.
"""
