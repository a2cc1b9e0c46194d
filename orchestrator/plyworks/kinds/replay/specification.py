"""A replay's options."""

from typing import Annotated

from pydantic import Field

from plyworks.jobs.specification import Specification, option
from plyworks.kinds.tournament.specification import MAX_GAMES


class ReplaySpecification(Specification):
    job: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")] = option("The job that played it.", ...)
    index: Annotated[int, Field(ge=0, lt=MAX_GAMES)] = option("The game's, counted from 0.", ...)
    command: bool = option("It may run that job's commands and reach its bots.", False, local=True)
