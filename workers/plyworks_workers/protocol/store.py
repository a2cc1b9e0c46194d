"""The one interface through which tasks reach storage.

Each method is one round trip, and passes only names and bytes, so that any transport can carry it.
`plyworks_workers.queue.task_store` implements it on Redis.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Protocol

# A job's entries: what was submitted, what it has produced, its planner's state, the transposition
# tables that its searches have saved, and the earlier outputs of a book that other jobs play from.
JobPart = Literal["input", "output", "plan", "tables", "history"]

JobPresence = Literal["active", "inactive", "deleted"]


class TaskStore(Protocol):
    """A store must be safe to use from several threads."""

    def __hash__(self) -> int:
        """Workers cache what they have read from each store."""

    @property
    def error(self) -> type[Exception]:
        """What any method raises when the store fails, which is never the task's fault."""

    @property
    def location(self) -> str:
        """Tells this store apart from those of other clusters. It holds no secret."""

    def read(self, job_id: str, part: JobPart, names: Sequence[str]) -> list[bytes | None]:
        """The record under each name, or None where the job has none."""

    def add_input(self, job_id: str, entries: Mapping[str, bytes]) -> None:
        """Adds records for the job's other tasks. It replaces none, and skips a deleted job."""

    def presence(self, job_ids: Sequence[str]) -> list[JobPresence]:
        """Tells a worker whether the bots, builds and tables that it keeps are still needed."""

    def read_proofs(self, wanted: Sequence[bytes]) -> list[bytes | None]:
        """The proved results that the cluster remembers across jobs."""

    def save_proofs(self, proofs: Mapping[bytes, bytes]) -> None:
        """Remembers these results, or marks them as just used."""

    def save_table(self, team: str, record: bytes, is_minor: bool) -> bool:
        """Saves a search's best entries among its job's "tables". False if there is no room.

        A minor table, that of a short search, never pushes out a long search's.
        """

    def publish(self, team: str, batch: bytes) -> None:
        """Sends table entries, or an order, to the hosts that listen. Nothing is stored."""

    def subscribe(self, team: str) -> Iterator[bytes | None]:
        """Yields b"" once it is listening, and then each batch that is published.

        It yields None after a short silence, so that the caller can stop.
        """
