"""Parts of benchmarks that are too large, or too widely used, to stand in one of them."""
