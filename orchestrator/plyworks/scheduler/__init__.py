"""The orchestrator: it turns results into new tasks, and shares the workers between jobs."""
