"""Both sides of the PI2C protocol.

`player` and `subscription_server` act as the runner, and `engine_bot` acts as a bot.
"""
