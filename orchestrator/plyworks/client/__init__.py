"""The Python interface. The commands use `base` and `job`, which load no job kind."""
