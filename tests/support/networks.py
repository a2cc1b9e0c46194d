"""Hosts in namespaces of their own, joined by a switch, with no route to anywhere else."""

import ctypes
import os
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.clusters import PLYWORKS


class Host(NamedTuple):
    name: str
    address: str
    prefix: tuple = ()  # Put before a command, it runs that on this host and under the same pid.

    def run(self, *command):
        done = subprocess.run([*self.prefix, *map(str, command)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def entered(self):
        """Meanwhile this thread, and every process that it starts, has this host's network."""
        own, holder = Path("/proc/thread-self/ns/net"), self.prefix[1].removeprefix("--target=")
        with own.open() as home, Path(f"/proc/{holder}/ns/net").open() as there:
            _join(there)
            try:
                yield
            finally:
                _join(home)


def _join(namespace):
    """Python has `os.setns` only from 3.12."""
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
        raise OSError(ctypes.get_errno(), "setns failed")


THIS_HOST = Host(socket.gethostname(), "127.0.0.1")


def can_make_hosts():
    if os.geteuid() or not all(map(shutil.which, ["unshare", "nsenter", "ip"])):
        return False
    return subprocess.run(["unshare", "--net", "--mount", "true"], check=False).returncode == 0


class Network:
    """Files are shared, so a test reaches a host's Redis through its Unix socket."""

    def __init__(self, folder):
        self._names = folder / "hosts"
        self._names.write_text("127.0.0.1 localhost\n")
        self._holders = []
        self._switch = self._new_host("switch", "")
        self._switch.run("ip", "link", "add", "switch", "up", "type", "bridge")

    def add_host(self, name):
        host = self._new_host(name, f"10.77.0.{len(self._holders)}")
        with self._names.open("a") as names:
            names.write(f"{host.address} {name}\n")
        cable = ["type", "veth", "peer", "name", "eth0", "netns", self._holders[-1].pid]
        self._switch.run("ip", "link", "add", "name", _port(host), "up", "master", "switch", *cable)
        host.run("ip", "address", "add", f"{host.address}/24", "dev", "eth0")
        host.run("ip", "link", "set", "eth0", "up")
        return host

    def add_lone_host(self, name):
        """One that has only loopback."""
        with self._names.open("a") as names:
            names.write(f"127.0.1.1 {name}\n")
        return self._new_host(name, "127.0.0.1")

    def point(self, name, host):
        """Makes a further name lead to this host, as a change in DNS would."""
        lines = [it for it in self._names.read_text().splitlines() if it.split()[1] != name]
        with self._names.open("r+") as names:  # In place, since each host has it mounted.
            names.write("\n".join([*lines, f"{host.address:15} {name}", ""]))

    def cut_off(self, host):
        """Its packets vanish, and nothing tells either side so."""
        self._switch.run("ip", "link", "set", _port(host), "nomaster")

    def reconnect(self, host):
        self._switch.run("ip", "link", "set", _port(host), "master", "switch")

    def close(self):
        for holder in self._holders:
            holder.communicate()

    def _new_host(self, name, address):
        # The namespaces last while `cat` does, so that not even a killed test leaves one behind.
        kinds = ["--net", "--uts", "--mount"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = subprocess.Popen(["unshare", *kinds, "sh", "-c", "echo; exec cat"], **pipes)
        self._holders.append(holder)
        assert holder.stdout.readline(), "namespaces need root"
        host = Host(name, address, ("nsenter", f"--target={holder.pid}", *kinds))
        host.run("ip", "link", "set", "lo", "up")
        host.run("mount", "--bind", self._names, "/etc/hosts")
        host.run("hostname", name)
        return host


def _port(host):
    return f"port{host.address.rpartition('.')[2]}"


@contextmanager
def network_in(folder):
    network = Network(folder)
    try:
        yield network
    finally:
        network.close()


def traced(host, commands, environment, trace):
    """Runs these of our commands under strace, and then `down`. The last prints its JSON."""
    *first, last = (shlex.join([*PLYWORKS, *it]) for it in commands)
    script = "".join(f"{it} >&2 && " for it in first)
    script += f"{last} --json; {shlex.join(PLYWORKS)} down >&2"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=connect,bind,listen",
        "-o",
        trace,
    ]
    command = [*host.prefix, *strace, "sh", "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def traffic_beyond_loopback(trace):
    """Each as "connect", "bind" or "listen", with its address."""
    calls, bound = set(), {}
    call = r'^(\d+) +(\w+)\((\d+), (?:\{sa_family=AF_INET[^"\n]*"([^"]+)")?'
    for thread, name, descriptor, address in re.findall(call, trace.read_text(), re.MULTILINE):
        if name == "bind":
            bound[thread, descriptor] = address
        if address := bound.get((thread, descriptor)) if name == "listen" else address:
            calls.add((name, address))
    assert {name for name, _ in calls} == {"connect", "bind", "listen"}
    return {it for it in calls if not re.fullmatch(r"::1|(::ffff:)?127\.[\d.]+", it[1])}
