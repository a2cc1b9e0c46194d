import os
import time

from plyworks_engine.compiler.code_cache import code_folder, prune


def made(folder, days, name="searches.bin"):
    """A folder that was last used so many days ago."""
    folder.mkdir()
    (folder / name).touch()
    for path in (folder / name, folder):
        os.utime(path, (time.time() - days * 86_400,) * 2)
    return folder


def test_only_compiled_code_that_has_long_been_unused_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWORKS_CACHE", str(tmp_path))
    own = made(code_folder("kamisado"), 90)
    kept = {
        own,
        made(tmp_path / f"kamisado-{'b' * 20}", 29),
        made(tmp_path / f"photos-{'c' * 20}", 90, "holiday.jpg"),
        made(tmp_path / "my-programs", 90),
    }
    made(tmp_path / f"four-in-a-row-{'d' * 20}", 31)
    prune(["kamisado"])
    assert set(tmp_path.iterdir()) == kept
    prune([])  # As another release would.
    assert own.exists()
