"""Whole games between our own players, without a return to Python.

Tournaments, self-play and training all play here. `whole_games.py` lays out the words.
"""

from plyworks_engine.native.bits import int64, mix, select
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, advance, load_shared, monotonic_ns, words_at
from plyworks_engine.search import game_hooks, hooks, layout
from plyworks_engine.search.alphabeta import search
from plyworks_engine.search.deepening import is_within, overturns, score_of
from plyworks_engine.search.hooks import MOVE_MASK, ONGOING, State
from plyworks_engine.search.ordering import next_move
from plyworks_engine.search.state_words import state_at, with_word
from plyworks_engine.search.transposition import BUCKET_WORDS, FIRST_BUCKETS
from plyworks_engine.values.scores import INFINITY, WIN

# A batch's terms. The first five are addresses.
STARTS, OPENINGS, LINEUPS, GAMES, PLIES = range(5)
GAME_COUNT, SEATS, OPENING_WORDS = range(5, 8)  # Each game has an opening, which a 0 ends.
LONGEST = 8  # Plies after the opening, at which a game is drawn.
LAST_ROW = 9  # No game begins after this row of PLIES,
UNTIL = 10  # nor after this time on the monotonic clock, apart from the first.
KEEPS_TABLES = 11  # From move to move. A game always starts afresh.
PARAMETERS_PLACE = 12  # Which word of a state is the address of the search parameters, or -1.
TERMS_WORDS = 13

# A lineup is a player for each seat.
NETWORK, SALT, PARAMETERS, LAST_DEPTH = range(4)
ENOUGH_NODES, MOST_NODES = 4, 5  # No depth begins after the first, and the second halts one.
DECISIVE = 6  # No depth follows a value of this size.
IS_FULL_WIDTH = 7
PLAYER_WORDS = 8

# A game. So many of its moves in 65,536 are random.
START, LINEUP, DICE, RANDOM_MOVES = range(4)
END = 4  # The row of PLIES after its last.
SCORERS = 5  # A bit for each seat that has not lost, with seat 1 lowest.
REASON = 6  # As `game_hooks.reason` gives it, or:
TOO_LONG = -1
GAME_WORDS = 7

# A ply. One of the opening has only its move, and zeros.
MOVE, BEST_MOVE, SCORE, DEPTH, NODES = range(5)
PLY_WORDS = 5


@compiled
def play_games(like: State, memory: Pointer, terms: Pointer) -> int:
    """Returns how many it has played. If it is stopped, the last of them means nothing."""
    row = int64(0)
    for number in range(terms[GAME_COUNT]):
        is_late = row > terms[LAST_ROW] or monotonic_ns() >= terms[UNTIL]
        if number and (is_late or load_shared(memory, layout.STOP)):
            return number
        game = advance(words_at(terms[GAMES]), number * GAME_WORDS)
        state = state_at(like, words_at(terms[STARTS]), game[START])
        opening = advance(words_at(terms[OPENINGS]), number * terms[OPENING_WORDS])
        row = game[END] = _play_game(state, memory, terms, game, opening, row)
    return terms[GAME_COUNT]


@inline
def _play_game(
    state: State, memory: Pointer, terms: Pointer, game: Pointer, opening: Pointer, row: int
) -> int:
    """Returns the next free row."""
    lineup = advance(words_at(terms[LINEUPS]), game[LINEUP] * terms[SEATS] * PLAYER_WORDS)
    plies = int64(0)
    game[REASON] = TOO_LONG
    while True:
        if hooks.result(state, hooks.mover(state)) != ONGOING:
            game[REASON] = game_hooks.reason(state)
            break
        ply = advance(words_at(terms[PLIES]), row * PLY_WORDS)
        if opening[0]:
            ply[MOVE], opening = opening[0], advance(opening, 1)
            ply[BEST_MOVE] = ply[SCORE] = ply[DEPTH] = ply[NODES] = 0
        elif plies == terms[LONGEST] or load_shared(memory, layout.STOP):
            break
        else:
            if not (plies and terms[KEEPS_TABLES]):
                _clear(memory)
            player = advance(lineup, (hooks.mover(state) - 1) * PLAYER_WORDS)
            place = select(player[PARAMETERS] != 0, terms[PARAMETERS_PLACE], -1)
            _think(with_word(state, place, player[PARAMETERS]), memory, player, ply)
            throw = mix(game[DICE], plies)
            if throw & 0xFFFF < game[RANDOM_MOVES]:
                ply[MOVE] = _random_move(state, memory, player, throw >> 16 & 0xFFFF)
            plies += 1
        state, row = hooks.play(state, ply[MOVE]), row + 1
    game[SCORERS] = 0
    for seat in range(terms[SEATS]):
        game[SCORERS] |= int64(hooks.result(state, seat + 1) != -WIN) << seat
    return row


@inline
def _clear(memory: Pointer) -> None:
    """`Workspace.clear`. That would take longer than a shallow search, so this spares the history
    while there is no killer move: a search writes the two together.
    """
    memory[layout.BUCKETS] = FIRST_BUCKETS
    memory[layout.ADDED] = memory[layout.EPOCH] = 0
    memory[layout.CLEARINGS] += 1
    table, killers = words_at(memory[layout.TABLE]), 0
    for word in range(FIRST_BUCKETS * BUCKET_WORDS):
        table[word] = 0
    for word in range(layout.KILLERS, layout.HISTORY):
        killers |= memory[word]
    if killers:
        for word in range(layout.KILLERS, layout.LINE_LENGTHS):
            memory[word] = 0


@inline
def _think(state: State, memory: Pointer, player: Pointer, ply: Pointer) -> None:
    """`modes.score` for one line, with no team and no clock."""
    started, is_full_width = memory[layout.NODES], player[IS_FULL_WIDTH] != 0
    memory[layout.NODE_LIMIT] = started + player[MOST_NODES]
    memory[layout.NEXT_CHECK] = memory[layout.HALTED] = 0
    memory[layout.SEAT], memory[layout.SALT] = hooks.mover(state), player[SALT]
    memory[layout.NETWORK] = player[NETWORK]
    order = advance(memory, layout.ROOT_COSTS)  # Only the exact search has costs to keep there.
    count = _list_best_first(state, memory, player, order)
    move, value, depth = order[0], int64(0), int64(0)
    while True:
        found = _search_root(state, memory, order, count, depth + 1)
        leader = select(memory[layout.LINE_LENGTHS] > 0, memory[layout.LINES], 0)
        if memory[layout.HALTED]:
            if depth == 0:
                move, value = leader or move, _search_root(state, memory, order, depth, depth)
            elif overturns(leader, found, move, is_full_width):
                move, value = leader, found
            break
        move, value, depth = leader, found, depth + 1
        is_settled = is_within(value, depth) or abs(value) >= player[DECISIVE]
        is_spent = memory[layout.NODES] - started >= player[ENOUGH_NODES]
        if is_settled or is_spent or depth == player[LAST_DEPTH]:
            break
        _bring_to_front(order, count, move)
    ply[MOVE] = ply[BEST_MOVE] = move
    ply[SCORE], ply[DEPTH] = score_of(value, depth, is_full_width), depth
    ply[NODES] = memory[layout.NODES] - started


@compiled
def _list_best_first(state: State, memory: Pointer, player: Pointer, order: Pointer) -> int:
    moves = advance(memory, layout.STACK)
    count = hooks.list_tries(state, moves, player[LAST_DEPTH])
    for place in range(count):
        order[place] = next_move(moves, place, count)
    return count


@inline
def _search_root(state: State, memory: Pointer, order: Pointer, count: int, depth: int) -> int:
    moves, memory[layout.ROOT_COUNT] = advance(memory, layout.STACK), count
    for place in range(count):
        moves[place] = hooks.ranked(order[place], -place)
    one, bound = int64(1), int64(INFINITY)
    return search(state, memory, moves, one, int64(0), depth, -bound, bound)


@inline
def _bring_to_front(order: Pointer, count: int, move: int) -> None:
    carried = move
    for place in range(count):
        order[place], carried = carried, order[place]
        if carried == move:
            break


@inline
def _random_move(state: State, memory: Pointer, player: Pointer, throw: int) -> int:
    """A random move, by 16 bits. A selective search seldom tries a late one, and nor does this."""
    moves = advance(memory, layout.STACK)
    if not hooks.is_selective(state):
        return moves[throw % hooks.list_moves(state, moves)] & MOVE_MASK
    order = advance(memory, layout.ROOT_COSTS)
    return order[_list_best_first(state, memory, player, order) * throw * throw >> 32]
