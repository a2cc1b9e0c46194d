"""Checks that a bot keeps to its protocol, with the same code that runs it in a tournament."""
