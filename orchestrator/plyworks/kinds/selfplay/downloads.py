"""Self-play exports its games as a tournament does, and has no standings."""

from plyworks.kinds.tournament.downloads import GAME_DOWNLOADS

DOWNLOADS = GAME_DOWNLOADS
