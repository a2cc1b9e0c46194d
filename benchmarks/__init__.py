"""Each module here but `harness` has `measure(options)`, which yields figures."""
