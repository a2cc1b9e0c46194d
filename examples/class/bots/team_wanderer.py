import random

from pi2c import play_as

play_as("The Wanderers", lambda state, moves: random.choice(moves))
