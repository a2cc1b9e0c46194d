from pi2c import play_as
from strategy import choose  # They forgot to hand this file in.

play_as("Last Minute", choose)
