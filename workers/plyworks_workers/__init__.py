"""Private to Plyworks: tasks, leases and back ends. Programs import `plyworks` instead."""

__all__: list[str] = []
