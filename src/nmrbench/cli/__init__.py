"""The `nmrbench` command. Each module here is one command, imported only when it runs."""

import importlib
import io
import signal
import sys

import typer

from nmrbench.errors import NmrbenchError

# Summaries stand here so that `--help` imports no command.
COMMANDS = {
    "demo": "Evaluate, analyse and report, with no API key.",
    "fetch": "Download and check the published data.",
    "audit": "Check a problem set's spectra against its keys.",
    "split": "Split a problem set by scaffold.",
    "generate": "Simulate fresh problems.",
    "export": "Write targets or predictions in NMRGym's exchange format.",
    "resolve": "Turn a name, or a file of answers, into structures.",
    "solve": "Work out a structure from its spectra.",
    "verify": "Check a proposed structure against its spectra.",
    "sweep": "Run a grid of models and conditions.",
    "add": "Add logs, predictions or a study to the store.",
    "add-recorded": "Add the published answers of other systems to the store.",
    "add-humans": "Add people's answers to the store.",
    "sql": "Query the store.",
    "compare": "Compare solvers on the problems that they share.",
    "regrade": "Grade the stored answers again.",
    "report": "Build the private report and figures.",
    "publish": "Build the public site.",
    "study": "Collect people's answers in a browser.",
}


def _new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _overview() -> typer.Typer:
    app = _new_app()
    app.info.no_args_is_help = True
    app.info.help = "How well do LLMs, agents and people work out a molecule from its NMR spectra?"
    for name, summary in COMMANDS.items():
        app.command(name, short_help=summary)(lambda: None)
    return app


def _load(name: str) -> typer.Typer:
    """A module's `command` is a function, or a Typer app where it has subcommands."""
    command = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").command
    if isinstance(command, typer.Typer):
        return command
    app = _new_app()
    app.command(name)(command)
    return app


def _load_interruptibly(name: str) -> typer.Typer:
    """Ctrl-C ends the process at once. RDKit's import would swallow it, and leave NumPy half loaded."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return _load(name)
    finally:
        signal.signal(signal.SIGINT, handler)


def main(arguments: list[str] | None = None) -> None:
    own_process = arguments is None
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments == ["--version"]:
            print(importlib.import_module("importlib.metadata").version("nmrbench"))
        elif arguments and arguments[0] in COMMANDS:
            app = _load_interruptibly(arguments[0]) if own_process else _load(arguments[0])
            app(arguments[1:], prog_name=f"nmrbench {arguments[0]}")
        else:
            _overview()(arguments, prog_name="nmrbench")
    except (NmrbenchError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        print(f"Error: {named or error}", file=sys.stderr)
        if own_process:
            # What a library left open on a full disk fails again, with a traceback, when it is collected.
            sys.unraisablehook = lambda _: None
        raise SystemExit(1) from None
