"""What can be wrong with a cluster. These stand apart so that catching them loads no Redis."""

from plyworks_engine.errors import PlyworksError


class ClusterError(PlyworksError):
    """The cluster cannot be reached, or cannot take the request. Nothing stored was damaged."""


class UnreachableError(ClusterError):
    """Redis gave no answer. It may be restarting, so that trying again can help."""


class TurnedAway(ClusterError):
    """A server takes nothing more from this guest, because of its token or its release."""
