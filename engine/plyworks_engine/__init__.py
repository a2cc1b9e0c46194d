"""Private to Plyworks: games and search. Programs import `plyworks` instead."""

__all__: list[str] = []
