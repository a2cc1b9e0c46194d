"""The PI2C protocol, from both sides: `player` and `desk` are a runner, and `entrant` is a bot."""
