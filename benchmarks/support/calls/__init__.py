"""The inputs and the calls of `every_call`."""
