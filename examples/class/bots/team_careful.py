import copy
import random

from pi2c import legal_moves, play_as, wins


def is_safe(state, move):
    (row, column), (r, c) = move
    board = copy.deepcopy(state["board"])
    board[r][c][1], board[row][column][1] = board[row][column][1], None
    after = {"board": board, "current": 1 - state["current"], "color": board[r][c][0]}
    return not any(map(wins, legal_moves(after)))


def choose(state, moves):
    random.shuffle(moves)
    return max(moves, key=lambda move: (wins(move), is_safe(state, move)))


play_as("Look Before You Leap", choose)
