"""The contract of a job kind: a specification, a planner and a report."""

# Named, not imported: the scheduler and the store stay below the features.
PACKAGES = {
    "analyse": "plyworks.analysis",
    "book": "plyworks.books",
    "replay": "plyworks.tournaments.replay",
    "selfplay": "plyworks.tournaments.selfplay",
    "tournament": "plyworks.tournaments",
    "tune": "plyworks.tournaments.tuning",
    "train": "plyworks.training",
}
