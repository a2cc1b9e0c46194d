"""Bots whose code is shipped with their job: their archives, and their builds on this host."""
