"""Names of the Redis keys that Python reads directly. lua/prelude.lua describes them all."""

PREFIX = "plyworks:"

FORMAT = PREFIX + "format"
SETTINGS = PREFIX + "config"
JOBS = PREFIX + "jobs"
ACTIVE = PREFIX + "active"
BOOKS = PREFIX + "books"
DISOWNED = PREFIX + "disowned"
ENDED = PREFIX + "ended"
EVENTS = PREFIX + "events"
GUESTS_ALIVE = PREFIX + "alive:guest"
HOLDERS = PREFIX + "holders"
LEADER = PREFIX + "leader"
OFFERS = PREFIX + "offers"
LEAGUES = PREFIX + "leagues"
PROOFS = PREFIX + "proofs"
USERS = PREFIX + "users"
STORAGE = PREFIX + "storage"


def team(name: str) -> str:
    return f"{PREFIX}team:{name}"


def guests(name: str) -> str:
    return f"{PREFIX}guests:{name}"


def job(job_id: str, part: str = "") -> str:
    return f"{PREFIX}job:{job_id}:{part}" if part else f"{PREFIX}job:{job_id}"
