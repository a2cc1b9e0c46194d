"""Reads the files of a git commit.

They come from git's objects, because a checkout and `git archive` both change files according to
git's attributes and the user's configuration.
"""

import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath

from plyworks.players.git import git, git_bytes, is_bare, records
from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import File, require_within_limits

# Git takes the first of these that exists.
_REFS = ("refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,20})\s*"
)
_HASH = re.compile(r"[0-9a-fA-F]{40,64}")
_LINK, _EXECUTABLE = "120000", "100755"


@contextmanager
def cloned(url: str, revisions: Iterable[str], env: Mapping[str, str] = {}) -> Iterator[Path]:
    """Makes a temporary bare clone, and fetches those of `revisions` that the URL offers.

    Its branches can also be named `origin/BRANCH`.
    """
    with tempfile.TemporaryDirectory(prefix="plyworks-") as temporary:
        clone = Path(temporary)
        run = partial(git_bytes, clone, "-c", "clone.defaultRemoteName=origin", env=env)
        run("clone", "--quiet", "--bare", "--", url, ".")
        run("fetch", "--quiet", "--update-shallow", ".", "refs/heads/*:refs/remotes/origin/*")
        if head := _resolved(clone, "HEAD"):
            run("update-ref", "refs/remotes/origin/HEAD", head)
        for name in map(_name_in, revisions):
            if not _resolved(clone, name):  # A clone brings only branches and tags.
                ref = f"refs/{name.removeprefix('refs/')}"
                wanted = name if _HASH.fullmatch(name) else f"{ref}:{ref}"
                with suppress(InputError):  # A missing revision is reported later.
                    run("fetch", "--quiet", "origin", wanted)
        yield clone


def find_commit(repository: Path, revision: str) -> str:
    git(repository, "rev-parse", "--git-dir")
    name = _name_in(revision)
    refs = set(git(repository, "for-each-ref", "--format=%(refname)").split("\n"))
    meanings = [it.format(name) for it in _REFS if it.format(name) in refs]
    if len(meanings) > 1 and len({_resolved(repository, it) for it in meanings}) > 1:
        spellings = " or ".join(it + revision.removeprefix(name) for it in meanings)
        raise InputError(f"{name!r} names different commits: write {spellings}").at("rev")
    if commit := _resolved(repository, revision):
        return commit
    remedy = _remedy(repository, revision, refs)
    raise InputError(f"it has no revision {revision!r:.100}{remedy}").at("rev")


def _name_in(revision: str) -> str:
    """The ref or hash that a revision starts from, such as `main` in `main~2`."""
    return re.split(r"[~^:]|@\{", revision)[0]


def _remedy(repository: Path, revision: str, refs: set[str]) -> str:
    name = _name_in(revision)
    if f"refs/remotes/origin/{name}" in refs and not _resolved(repository, name):
        return f": write {f'origin/{revision}'!r:.100}"
    if git(repository, "rev-parse", "--is-shallow-repository") == "true":
        return (
            ". It is a shallow clone: run `git fetch --unshallow` there and fetch any other "
            "branch, or clone it whole (`fetch-depth: 0` in GitHub Actions)"
        )
    if _resolved(repository, name):
        return ""
    if is_bare(repository):
        return ". A commit on no branch or tag needs its ref or its full hash"
    has_remote = git(repository, "remote")
    return ". If only its remote has that, fetch it first, or give the URL" if has_remote else ""


def _resolved(repository: Path, revision: str) -> str | None:
    verify = ("rev-parse", "--verify", "--end-of-options")
    with suppress(InputError):
        commit = git(repository, *verify, f"{git(repository, *verify, revision)}^{{commit}}")
        return commit if commit.isalnum() else None  # Git also answers `^main`, with an exclusion.
    return None


def commits_files(repository: Path, commit: str) -> list[File]:
    """The commit's files. If `repository` is a subfolder, only the files below it are taken."""
    files = list(_Reader().files(repository, commit, ""))
    folders = {str(it) for file in files for it in PurePosixPath(file.name).parents} - {"."}
    return files + [File(it, is_folder=True) for it in folders]


class _Reader:
    """Reads a commit and its submodules. Each file is counted before it is read."""

    def __init__(self) -> None:
        self._count = self._size = 0

    def files(self, repository: Path, commit: str, prefix: str) -> Iterator[File]:
        blobs = []
        for entry in records(git_bytes(repository, "ls-tree", "-r", "-l", "-z", commit)):
            about, _, path = entry.partition("\t")
            mode, kind, name, size = about.split()
            if kind == "commit":
                yield File(prefix + path, is_folder=True)
                with _submodule(repository, commit, path, name) as inner:
                    yield from self.files(inner, name, f"{prefix}{path}/")
            elif size.isdigit():
                self._add(1, int(size))
                blobs.append((mode, name, prefix + path))
            else:
                raise InputError(f"the repository lacks the content of {prefix + path!r}")
        names = "".join(f"{name}\n" for _, name, _ in blobs).encode()
        contents = io.BytesIO(git_bytes(repository, "cat-file", "--batch", given=names))
        for mode, _, path in blobs:
            content = contents.read(int(contents.readline().split()[2]) + 1)[:-1]
            if mode == _LINK:
                yield File(path, link=os.fsdecode(content))
                continue
            if pointer := _LFS_POINTER.fullmatch(content):
                self._add(0, int(pointer[2]))
                content = _lfs_content(repository, path, content, pointer[1].decode())
            yield File(path, content, mode == _EXECUTABLE)

    def _add(self, count: int, size: int) -> None:
        self._count, self._size = self._count + count, self._size + size
        require_within_limits(self._count, self._size)


def _lfs_content(repository: Path, path: str, pointer: bytes, digest: str) -> bytes:
    store = repository / git(repository, "rev-parse", "--git-common-dir") / "lfs" / "objects"
    try:
        if (stored := store / digest[:2] / digest[2:4] / digest).is_file():
            content = stored.read_bytes()
        else:
            smudge, env = ("lfs", "smudge", "--", path), {"GIT_LFS_SKIP_SMUDGE": "0"}
            content = git_bytes(repository, *smudge, given=pointer, env=env)
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError("what was found does not have its hash")
    except (InputError, OSError) as error:
        raise InputError(
            f"{path!r} is in Git LFS, and its content cannot be had: install git-lfs, and run "
            f"`git lfs fetch --all` ({error})"
        ) from None
    return content


@contextmanager
def _submodule(repository: Path, commit: str, path: str, wanted: str) -> Iterator[Path]:
    """Finds a repository that has the submodule's commit.

    It tries the checkout, then git's own copy, and then a new clone.
    """
    name, url = _declared(repository, commit, path)
    places = [repository / path] if (repository / path / ".git").exists() else []
    for option in ("--git-dir", "--git-common-dir") if name else ():
        places.append(repository / git(repository, "rev-parse", option) / "modules" / name)
    for place in places:
        if ((place / ".git").exists() or is_bare(place)) and _resolved(place, wanted):
            yield place
            return
    try:
        if not url:
            raise InputError(".gitmodules gives no URL for it")
        # The URL is the commit's and not the user's, so git restricts it as for any submodule.
        with cloned(_absolute(repository, url), [wanted], {"GIT_PROTOCOL_FROM_USER": "0"}) as clone:
            if not _resolved(clone, wanted):
                raise InputError("its URL does not offer that commit")
            yield clone
    except InputError as error:
        raise InputError(
            f"the submodule {path!r} cannot be had at {wanted[:12]}: check this revision out, and "
            f"run `git submodule update --init --recursive` ({error})"
        ) from None


def _declared(repository: Path, commit: str, path: str) -> tuple[str, str]:
    """A submodule's name and URL. They are empty if the commit does not declare them."""
    path = git(repository, "rev-parse", "--show-prefix") + path
    listing = ("config", "-z", "--list", "--blob", f"{commit}:.gitmodules")
    entries = records(git_bytes(repository, *listing, fine=(0, 128)))
    settings = dict(it.partition("\n")[::2] for it in entries)
    for key, value in settings.items():
        if (found := re.fullmatch(r"submodule\.(.+)\.path", key)) and value == path:
            url = f"submodule.{found[1]}.url"
            return found[1], git(repository, "config", url, fine=(0, 1)) or settings.get(url, "")
    return "", ""


def _absolute(repository: Path, url: str) -> str:
    """Resolves a submodule's relative URL against the superproject's URL."""
    if not url.startswith(("./", "../")):
        return url
    base = git(repository, "config", "remote.origin.url", fine=(0, 1)).rstrip("/")
    base = f"{base or git(repository, 'rev-parse', '--show-toplevel')}/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        base = re.sub(r"[^/:]+/$", "", base) if step == ".." else base
    return base + url
