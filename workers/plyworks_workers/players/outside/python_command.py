"""How a Python player is named, and the command that runs it as a UGI bot."""

import sys

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

PICKLED = "player.pickle"  # In the module's place: a file that holds the callable itself.


def python_target(text: str) -> str:
    """`module:name`, which people also write as `folder/module.py:name`."""
    module, _, name = (it.strip() for it in text.partition(":"))
    module = module.replace("\\", "/").removeprefix("./").removesuffix(".py").replace("/", ".")
    has_module = all(it.replace("-", "_").isidentifier() for it in module.split("."))
    if not has_module or not all(it.isidentifier() for it in name.split(".")):
        raise InputError(
            f"cannot read {excerpt(text, 60)}: write module:name, as in my_bot:choose for the "
            "function choose in my_bot.py. For a module in another folder, give cwd"
        )
    return f"{module}:{name}"


def python_command(target: str) -> list[str]:
    """With -P, the player's own files cannot shadow the modules that Plyworks imports."""
    return [sys.executable, "-P", "-m", "plyworks.client.python_bot", *target.split(":")]
