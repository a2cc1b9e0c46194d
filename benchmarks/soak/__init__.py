"""A long run of random faults, which the default benchmark run leaves out."""
