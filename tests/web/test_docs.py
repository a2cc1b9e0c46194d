import json
import re
import subprocess
import sys
from pathlib import Path

import plyworks
from plyworks.web.local_keys import LOCAL_KEYS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_python_examples_run(cluster, tmp_path):
    script = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.S))
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=cluster.environment, check=True
    )
    assert (tmp_path / "kamisado.book").exists()


def test_every_public_name_is_documented():
    members = [
        it
        for kind in (plyworks.Client, plyworks.Job, plyworks.Position)
        for it in dir(kind)
        if it[0] != "_"
    ]
    text = (DOCS / "python.md").read_text()
    assert [name for name in [*plyworks.__all__, *members] if f"`{name}" not in text] == []


def test_the_http_examples_are_accepted_and_every_refused_key_is_listed(server):
    text = (DOCS / "http.md").read_text()
    examples = re.findall(r"-d '(.*)'", text) + re.findall(r"```json\n(.*?)```", text, re.S)
    assert len(examples) == 2
    for example in examples:
        server.submit(json.loads(example))
    assert [key for key in LOCAL_KEYS if f"`{key}`" not in text] == []
