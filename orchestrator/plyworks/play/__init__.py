"""People playing and exploring the games. The web page and the terminal share all of it."""
