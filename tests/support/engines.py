"""Real chess engines, from Debian's packages of these names. Tests that use one are extended."""

import os
import shutil

_PATH = os.pathsep.join([*os.get_exec_path(), "/usr/games"])

STOCKFISH, ETHEREAL, FAIRY = (
    shutil.which(name, path=_PATH) or name
    for name in ("stockfish", "ethereal-chess", "fairy-stockfish")
)
