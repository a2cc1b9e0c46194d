"""The tasks of an analysis job."""
