"""The job queue as Redis holds it: connections, keys, leases, members and `TaskStore`."""
