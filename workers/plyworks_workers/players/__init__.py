"""Players, and the refereeing of their games. `game_runner.GameRunner` is the way in."""
