"""One game of another job, played again by the same players from the same opening and seed."""
