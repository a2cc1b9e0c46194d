"""Bots that travel with their job: their archives, and their builds on this host."""
