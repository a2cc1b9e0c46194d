"""What the submitter's machine does for a job: reading its files, and meeting its bots."""
