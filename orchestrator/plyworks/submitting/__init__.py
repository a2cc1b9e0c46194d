"""What the submitter's machine does for a job: it reads the job's files, and gathers its bots."""
