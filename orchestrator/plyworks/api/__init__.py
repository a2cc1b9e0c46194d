"""What every feature's HTTP routes share."""
