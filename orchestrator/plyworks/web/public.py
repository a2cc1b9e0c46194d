"""What a public server tells those who have no token about its cluster."""

from plyworks.store.documents import Document

# Listed, so that a key that a later release adds stays private until it is named here.
_OF_A_MEMBER = ("release", "leads", "job", "name", "workers", "busy", "sandboxes", "jobs")
_WITHHELD: Document = {"pid": 0, "note": None, "games": {}, "broken_games": {}, "bots": None}


def public_cluster(cluster: Document) -> Document:
    """The same document without addresses, hosts' names, processes and faults."""
    hosts: dict[str, str] = {}

    def blanked(member: Document) -> Document:
        shown = {
            key: it if key in _OF_A_MEMBER else _WITHHELD.get(key) for key, it in member.items()
        }
        if "host" in member:
            shown["host"] = hosts.setdefault(member["host"], f"host {len(hosts) + 1}")
        return shown

    members = {key: list(map(blanked, it)) for key, it in cluster.items() if isinstance(it, list)}
    redis = dict.fromkeys(cluster["redis"]) | {"url": "", "server": cluster["redis"]["server"]}
    return members | {"redis": redis} | {it: cluster[it] for it in ("backend", "wanted_workers")}
