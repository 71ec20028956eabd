"""`nmrbench study`: collect people's answers in a browser."""

import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from nmrbench.cli import _simulate
from nmrbench.cli._console import JsonOption, print_json, print_written
from nmrbench.errors import InputError
from nmrbench.human_data import study
from nmrbench.human_data.study.creation import CODES_FILE
from nmrbench.human_data.study.model import Participant
from nmrbench.human_data.study.store import study_file
from nmrbench.tables import open_text

command = typer.Typer(
    help="Collect people's answers in a browser.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    no_args_is_help=True,
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Participants = Annotated[int, typer.Option(help="How many codes to make.")]
_DEFAULT = study.Protocol()


@command.command()
def new(
    folder: Folder,
    problems: Annotated[
        str, typer.Option("--set", "--problems", help="A set's name, or a file of problems.")
    ] = "nmr_challenge",
    participants: Participants = 30,
    name: Annotated[str | None, typer.Option(help="Shown on the pages and in reports. Default: DIR.")] = None,
    easy: Annotated[int, typer.Option(help="Easy problems for each participant.")] = _DEFAULT.easy,
    moderate: Annotated[int, typer.Option(help="Moderate ones.")] = _DEFAULT.moderate,
    hard: Annotated[int, typer.Option(help="Hard ones.")] = _DEFAULT.hard,
    optional: Annotated[int, typer.Option(help="Optional ones of each difficulty.")] = _DEFAULT.optional,
    pool: Annotated[
        int | None, typer.Option(help="Draw on only this many problems of each difficulty.")
    ] = None,
    only: Annotated[str, typer.Option(help="Draw on only these problem ids, separated by commas.")] = "",
    consent: Annotated[Path | None, typer.Option(help="A plain text file with your consent text.")] = None,
    feedback: Annotated[bool, typer.Option(help="Say at once whether an answer is right.")] = True,
    retries: Annotated[
        int | None, typer.Option(help="Attempts after the first. Default: 99 with feedback, 0 without.")
    ] = None,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show the key after the last attempt.")] = False,
    seed: Annotated[int, typer.Option(help="Fixes who gets which problems, but not the codes.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Make a study, and codes to hand out."""
    try:
        protocol = study.Protocol(
            easy=easy,
            moderate=moderate,
            hard=hard,
            optional=optional,
            pool=pool,
            seed=seed,
            feedback=feedback,
            retries=retries,
            reveal=reveal,
            consent=_read_consent(consent) if consent else _DEFAULT.consent,
        )
    except ValidationError as error:
        raise InputError(" ".join(f"--{each['loc'][0]}: {each['msg']}." for each in error.errors())) from None
    ids = [id.strip() for id in only.split(",") if id.strip()]
    invited = study.create_study(
        folder, problems, participants=participants, protocol=protocol, name=name, only=ids
    )
    if as_json:
        return _print_codes(folder, invited)
    counts = ", ".join(f"{count} {difficulty}" for difficulty, count in protocol.required.items())
    print(
        f"Made a study for {participants} participants. Each gets {counts}, and {optional} optional of each."
    )
    print(f"Their codes are in {folder / CODES_FILE}. The instructor's page prints them as slips.\n")
    print(f"Collect answers:  nmrbench study serve {shlex.quote(str(folder))}")
    print(f"Then compare:     nmrbench report --study {shlex.quote(str(folder))}")
    return None


@command.command()
def invite(folder: Folder, participants: Participants = 1, as_json: JsonOption = False) -> None:
    """Make more codes, also while the study is served."""
    invited = study.invite(folder, participants)
    if as_json:
        _print_codes(folder, invited)
    else:
        print("\n".join(participant.code for participant in invited))


@command.command()
def serve(
    folder: Folder,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other devices on your network in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Serve the study until Ctrl-C."""
    from nmrbench.human_data.study import web

    def announce(addresses: web.Addresses) -> None:
        # A service manager's stop is then as tidy as Ctrl-C.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"Participants:  {'  or  '.join(addresses.participants)}")
        print(f"Instructor:    {addresses.instructor}  (keep this to yourself)")
        if addresses.loopback:
            print("Only this computer can connect. Add --host 0.0.0.0 for a classroom network.")
        else:
            print("This is plain HTTP, for a network that you trust. Put an HTTPS proxy in front otherwise.")
        print("Answers are saved as they arrive. Press Ctrl-C to stop.", flush=True)

    web.serve(folder, host, port, announce)


@command.command()
def export(
    folder: Folder, out: Annotated[Path | None, typer.Option(help="A CSV file. Default: print it.")] = None
) -> None:
    """Write every attempt as CSV, in the form that `add-humans` reads."""
    if out and (study.is_study(out) or out.resolve() == study_file(folder).with_name(CODES_FILE).resolve()):
        raise InputError(f"{out} belongs to a study. Choose another --out.")
    count = study.export_study(folder, out or sys.stdout)
    if out:
        print_written(count, "attempts", out, as_json=False)


command.command("simulate")(_simulate.command)


def _read_consent(file: Path) -> str:
    with open_text(file) as stream:
        text = stream.read()
    if not text.strip() or "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError(f"{file} holds no plain text. Save the consent text as a .txt file.")
    return "\n".join(text.splitlines())


def _print_codes(folder: Path, invited: list[Participant]) -> None:
    codes = [{"code": participant.code, "participant": participant.id} for participant in invited]
    print_json({"study": folder, "codes": codes})
