"""What tournaments, self-play, tunes and replays share: schedules, openings and stored games."""
