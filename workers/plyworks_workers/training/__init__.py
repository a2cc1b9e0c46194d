"""A training job's two tasks: games, and a fit."""


def batch_entry(number: int) -> str:
    """Where a job's output holds one task's games."""
    return f"games:{number}"
