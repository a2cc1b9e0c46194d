"""A tune exports its games and logs as a tournament does, and has no standings."""

from plyworks.kinds.tournament import downloads

DOWNLOADS = downloads.GAME_DOWNLOADS | {"logs.jsonl": downloads.DOWNLOADS["logs.jsonl"]}
