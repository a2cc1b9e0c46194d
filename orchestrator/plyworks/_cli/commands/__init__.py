"""Each module here has `register(app)`, which adds its commands."""
