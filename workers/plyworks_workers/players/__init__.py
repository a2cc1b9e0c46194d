"""Players, and the refereeing of their games. Start reading at `game_runner.GameRunner`."""
