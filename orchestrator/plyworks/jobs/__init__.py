"""What every job kind is built from: the `JobKind` contract, specifications and planners."""
