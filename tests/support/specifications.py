"""Small jobs of each kind, as the API takes them."""

BRIEF = {"kind": "analyse", "game": "kamisado", "depth": 2}
ENDLESS = {"kind": "analyse", "game": "specdescent", "armies": "R2RN1/M3NS3", "time": 3600}
TOURNAMENT = {
    "kind": "tournament",
    "game": "kamisado",
    "rules": "official",
    "pairs": 3,
    "players": [{"name": "deep", "depth": 4}, {"name": "shallow", "depth": 1}],
}
SELFPLAY = {"kind": "selfplay", "game": "kamisado", "games": 4, "depth": 2}
BOOK = {"kind": "book", "game": "kamisado", "rules": "official", "positions": 5, "depth": 2}
