"""Players, and the refereeing of their games. `lineup.Lineup` is the way in."""
