"""What the members of a team share when they search one position together."""
