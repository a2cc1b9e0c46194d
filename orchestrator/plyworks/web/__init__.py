"""The HTTP API and the web page, which `plyworks serve` runs."""
