"""The kinds of job. Each has a specification, a planner and a report."""
