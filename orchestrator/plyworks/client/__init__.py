"""The Python interface: `Client` and `Job`."""
