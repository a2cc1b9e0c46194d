"""What all commands share: their options, their output, and following a job.

Users' text is always printed as text, and never read as markup.
"""
