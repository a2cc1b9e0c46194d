"""`plyworks train`, and `plyworks weights`, which writes a training's file later."""

import shlex
from typing import Annotated, Any

import typer

from plyworks.records.saving import check_target
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands, job_options
from plyworks.terminal.following import await_end, print_job, print_result
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError


@job_options("train", "Training")
def train(
    game: options.GameName,
    out: Annotated[
        str | None,
        typer.Option(
            "--out", "-o", metavar="FILE", help="Without it, the weights stay in the job."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Train the engine's evaluation by self-play, and write its weights."""
    from plyworks.books.saving import file_checksum, save_unless_changed
    from plyworks.submitting.request import Request

    if out is not None:
        check_target(out, overwrite)
        replaced = file_checksum(out)
    job = Request("train", {"game": game, **given}).send(options.invocation.client().submit)
    say(f"job {job.id}")
    # It has no --overwrite, since by the time that it is run the file may hold better weights.
    target = shlex.quote(out or "FILE")
    later = f"`plyworks weights {job.id} --out {target}` writes the best weights so far."
    if detach:
        say(f"No file is written yet: {later}")
        print_job(job.status())
        return

    await_end(job, later)
    status = job.status()
    if status["state"] == "done" and out is not None:
        try:
            save_unless_changed(b"".join(job.download("best.weights")), out, replaced)
        except InputError as error:
            rescue = f"`plyworks weights {job.id} --out FILE` writes them"
            raise InputError(f"{error}. The job keeps its weights: {rescue}") from None
        status["result"]["out"] = out
    else:
        say(f"No file was written: {later}")
    print_result(status)


def weights(
    job_id: options.JobId,
    out: Annotated[str, typer.Option("--out", "-o", metavar="FILE", help="The file to write.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Write a training's best weights so far, also while it runs."""
    check_target(out, overwrite)
    job = options.invocation.client().job(job_id)
    status = next(job.watch())
    state = status["state"]
    is_improved = status["kind"] == "train" and job.snapshot()["result"]["improved"]
    job.save_weights(out, overwrite=overwrite)
    if not is_improved:
        say("No round has been kept, so these are the starting weights.")
    if options.invocation.json:
        print_json({"id": job.id, "state": state, "out": out})
    else:
        show(f"Wrote {out}." if state == "done" else f"Wrote {out}, while the job is {state}.")


def register(app: typer.Typer) -> None:
    add_commands(app, "Submit a job", train, shared=CLIENT)
    add_commands(app, "Jobs", weights, shared=CLIENT)
