"""A worker on a lent machine, which reaches its cluster only through `plyworks serve`."""
