"""The commands for tournaments, self-play, their games and statistics, and bots."""
