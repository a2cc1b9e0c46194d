"""The contract of a job kind: a specification, a planner and a report."""

# Named, not imported: the scheduler and the store stay below the features.
PACKAGES = {
    "analyse": "plyworks.kinds.analysis",
    "book": "plyworks.kinds.book",
    "replay": "plyworks.kinds.replay",
    "selfplay": "plyworks.kinds.selfplay",
    "tournament": "plyworks.kinds.tournament",
    "tune": "plyworks.kinds.tuning",
    "train": "plyworks.kinds.training",
}
