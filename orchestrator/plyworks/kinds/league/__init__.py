"""Leagues: standing rating lists, and the jobs that rate their entrants."""
