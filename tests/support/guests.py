"""Real guests for tests, each with a user of its own."""

import secrets
from contextlib import contextmanager

from tests.support.clusters import PLYWORKS, eventually
from tests.support.deployments import Service
from tests.support.networks import THIS_HOST


class Guest(Service):
    """`plyworks worker --server`. Its data folder is not the cluster's."""

    def __init__(self, client, url, folder, *options, host=THIS_HOST, **environment):
        self.client, self.name = client, f"guest-{secrets.token_hex(4)}"
        self.token = client.add_user(self.name, "worker")["token"]
        self.token_file = folder / f"{self.name}.token"
        self.token_file.write_text(self.token + "\n")
        command = [*PLYWORKS, "worker", "--server", url, "--token-file", self.token_file]
        log = folder / f"{self.name}.log"
        super().__init__([*command, "--workers", 1, *options], log, host, environment)

    def row(self):
        """Its entry in the cluster's document, if it has one."""
        return next((it for it in self.client.cluster()["guests"] if it["name"] == self.name), None)

    def await_row(self, job=None):
        """With a job, until it holds one of that job's tasks."""

        def found():
            assert self.is_running(), self.log()
            row = self.row()
            return row if row and (job is None or job.id in row["jobs"]) else None

        return eventually(found, 240, f"the guest {self.name}")


@contextmanager
def lending(client, url, folder, *options, **keywords):
    """A traceback, or the token, in the guest's log fails the test."""
    guest = Guest(client, url, folder, *options, **keywords)
    try:
        yield guest
    finally:
        guest.thaw()
        guest.terminate()
        print(guest.log())
    assert "Traceback" not in guest.log() and guest.token not in guest.log()
