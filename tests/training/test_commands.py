"""What `plyworks train` tells its user to run later."""

import re
import shlex


def test_the_printed_command_replaces_no_file(cluster, tmp_path):
    out = tmp_path / "mine.weights"
    options = ("--games", 12, "--nodes", 5, "--out", out, "--overwrite", "--detach")
    told = cluster.run("train", "specdescent", *options).stderr
    out.write_bytes(b"better weights")
    refusal = cluster.run(*shlex.split(re.search("`plyworks (.*)`", told)[1]), status=2).stderr
    assert "exists" in refusal and out.read_bytes() == b"better weights"
