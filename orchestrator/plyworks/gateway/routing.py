"""Chooses a client's way to its cluster. Arguments come before the environment."""

import os
from functools import cache

from plyworks.cluster.access import Access
from plyworks.cluster.home import Home
from plyworks.gateway.gateway import Gateway
from plyworks.gateway.service import Service
from plyworks.gateway.tokens import find_token
from plyworks.inputs.text_files import FilePath
from plyworks_engine.errors import InputError
from plyworks_workers.queue.connection import URL_VARIABLE

SERVER_VARIABLE = "PLYWORKS_SERVER_URL"


def chosen_server(
    redis: str | None, server: str | None, home: FilePath | None = None
) -> str | None:
    if server and redis:
        raise InputError("give either a Redis or a server, not both")
    if redis and redis.strip().lower().startswith(("http://", "https://")):
        server = redis
    if not (server or redis or home):
        server = os.environ.get(SERVER_VARIABLE)
        if server and os.environ.get(URL_VARIABLE):
            raise InputError(
                f"both {SERVER_VARIABLE} and {URL_VARIABLE} are set: unset one, or choose with "
                "--server or --redis"
            )
    return server


def choose_gateway(
    redis: str | None = None,
    password_file: FilePath | None = None,
    home: FilePath | None = None,
    server: str | None = None,
    token: str | None = None,
    token_file: FilePath | None = None,
) -> Gateway:
    server = chosen_server(redis, server, home)
    folder = Home(home)
    user = cache(folder.user_id)
    if not server:
        return Service(Access(redis, password_file, home), user)

    from plyworks.gateway.remote import RemoteService

    return RemoteService(server, find_token(token, token_file), folder, user)
