from pi2c import play_as

play_as("Sprinters", lambda state, moves: max(moves, key=lambda it: abs(it[1][0] - it[0][0])))
