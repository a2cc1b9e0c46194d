"""Which Plyworks this is."""

RELEASE = "0.2.0"

# Raise this when a task or a script changes its meaning between two releases' numbers.
_PROTOCOL = 7

# Workers and orchestrators work together only when this is the same, since two engines that
# search differently would break the promise that a job repeats exactly.
COMPATIBILITY = f"{RELEASE}/{_PROTOCOL}"
