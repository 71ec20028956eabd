"""What `speed.py` times: each feature's inputs, interfaces and baseline."""

import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import made_up
from calls import DB
from measuring import INSPECT, NMRBENCH, measure

from nmrbench import analysis

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.glmm_tables import study_table

HERE = Path(__file__).resolve().parent
MODEL = "openai-api/loopback/instant"
Command = tuple[object, ...]
_ESTER_PEAKS = (
    *("--h", "7.98 (d, J = 8.6 Hz, 2H), 7.41 (d, J = 8.6 Hz, 2H), 4.28 (t, 2H), 1.79 (m, 2H), 1.03 (t, 3H)"),
    *("--c", "165.8, 139.2, 130.9, 129.0, 128.7, 66.8, 22.1, 10.5"),
)


@dataclass(frozen=True)
class Baseline:
    name: str
    command: Command
    most: int | None = None
    """Above this size it would take minutes, so its time is carried on in a straight line."""
    available: bool = True


@dataclass(frozen=True)
class Feature:
    sizes: tuple[int, ...]
    """A small one, and about ten times the usual."""
    prepare: Callable[[Path, int], object]
    interfaces: Mapping[str, Command]
    baseline: Baseline
    repeats: int = 1
    """The fastest counts. For what takes so little that noise would hide it."""


def python(code: str) -> Command:
    return (sys.executable, "-c", code)


def call(name: str) -> Command:
    return (sys.executable, HERE / "calls.py", name)


def peer(name: str) -> Command:
    return (sys.executable, "-Wignore", HERE / "peers.py", name)


def nmrbench(words: str) -> Command:
    return (NMRBENCH, *words.split())


def inspect_eval(words: str = "") -> Command:
    return (INSPECT, *f"eval nmrbench/custom -T file=problems.csv --display none {words}".split())


def _nothing(folder: Path, size: int) -> None:
    pass


def _grid(folder: Path, size: int) -> None:
    made_up.problem_file(folder, size)
    grid = f'tasks = [{{ name = "custom", file = "problems.csv" }}]\nmodels = ["{MODEL}"]\n'
    (folder / "grid.toml").write_text(grid)


def _log(folder: Path, size: int) -> None:
    made_up.problem_file(folder, size)
    measure(*call("evaluate"), cwd=folder)


def _class_and_models(folder: Path, size: int) -> None:
    made_up.submissions(folder, size)
    analysis.add_humans(folder / DB, folder / "submissions.csv", "made-up")
    analysis.add_recorded(folder / DB, ["nmr_challenge"])
    with analysis.Store.open(folder / DB) as store:
        attempts = store.query("SELECT solver, problem_id, smiles, correct, weight FROM attempts")
    attempts.to_csv(folder / "attempts.csv", index=False)


def _recorded(folder: Path, size: int) -> None:
    """The size counts problems, and only chooses the sets."""
    analysis.add_recorded(folder / DB, ["nmr_challenge"] if size <= 112 else None)


def _rows(folder: Path, size: int) -> None:
    study_table(size, seed=5).to_csv(folder / "rows.csv", index=False)


def features() -> dict[str, Feature]:
    in_a_loop = Baseline("`solve` in a Python loop", call("solve"))
    plain_split = Baseline("pandas and RDKit", peer("split"), most=25_000)
    row_by_row = Baseline("pandas and RDKit", peer("row_by_row"), most=10_000)
    loading_inspect = "import inspect_ai._cli.main"
    return {
        "help": Feature(
            (1,),
            _nothing,
            {"nmrbench": nmrbench("--help")},
            Baseline("importing Typer", python("import typer")),
            5,
        ),
        "other inspect commands": Feature(
            (1,),
            _nothing,
            {"inspect": python(f"{loading_inspect}, nmrbench._registry")},
            Baseline("Inspect without us", python(loading_inspect)),
            5,
        ),
        "grade names": Feature(
            (1, 10_000),
            made_up.names,
            {"Python": call("grade"), "nmrbench": nmrbench("resolve answers.csv --out graded.csv")},
            Baseline("py2opsin", peer("py2opsin")),
        ),
        "parse peak lists": Feature(
            (10, 10_000),
            made_up.problem_file,
            {"Python": call("parse_peaks")},
            Baseline("one regular expression", peer("one_expression")),
        ),
        "audit": Feature(
            (100, 25_000), made_up.problem_file, {"nmrbench": nmrbench("audit problems.csv")}, plain_split
        ),
        "split": Feature(
            (100, 25_000),
            made_up.problem_file,
            {"Python": call("split"), "nmrbench": nmrbench("split problems.csv")},
            plain_split,
        ),
        "predict shifts": Feature(
            (1, 5000),
            made_up.smiles_file,
            {"Python": call("predict")},
            Baseline("CSP5", peer("csp5"), most=40, available=find_spec("csp5") is not None),
        ),
        "index a library": Feature(
            (1000, 1_000_000),
            made_up.smiles_file,
            {"Python": call("library")},
            Baseline("RDKit in a loop", peer("index_by_formula"), most=30_000),
        ),
        "solve": Feature(
            (1, 50),
            made_up.spectra,
            {
                "nmrbench": nmrbench("solve problems.csv"),
                "inspect eval": inspect_eval("--model none/none"),
                "inspect eval, agent": inspect_eval("--solver nmrbench/nmr_agent -S graph=false"),
            },
            in_a_loop,
        ),
        "verify": Feature((1, 50), made_up.spectra, {"Python": call("verify")}, in_a_loop),
        "generate": Feature((1, 50), made_up.spectra, {"Python": call("generate")}, in_a_loop),
        "one typed compound": Feature(
            (1,),
            _nothing,
            {
                "nmrbench resolve": (NMRBENCH, "resolve", "propyl 4-chlorobenzoate"),
                "nmrbench solve": (NMRBENCH, "solve", "C10H11ClO2", *_ESTER_PEAKS),
                "nmrbench verify": (NMRBENCH, "verify", "CCCOC(=O)c1ccc(Cl)cc1", *_ESTER_PEAKS),
            },
            Baseline("importing RDKit and Numba", python("import rdkit.Chem, numba")),
            3,
        ),
        "evaluate a model": Feature(
            (10, 1120),
            _grid,
            {
                "Python": call("evaluate"),
                "inspect eval": inspect_eval(),
                "nmrbench sweep": nmrbench("sweep grid.toml"),
            },
            Baseline("bare Inspect", peer("bare_inspect")),
        ),
        "add a log": Feature(
            (10, 1120),
            _log,
            {"Python": call("add"), "nmrbench": nmrbench("add logs")},
            Baseline("Inspect's `samples_df`", peer("samples_frame")),
        ),
        "add people's answers": Feature(
            (330, 1_000_000),
            made_up.submissions,
            {
                "Python": call("add_humans"),
                "nmrbench": nmrbench("add-humans submissions.csv --cohort made-up"),
            },
            row_by_row,
        ),
        "query": Feature(
            (330, 1_000_000),
            _class_and_models,
            {"Python": call("view"), "nmrbench": nmrbench("sql top_mistakes")},
            Baseline("pandas", peer("pandas_mistakes")),
        ),
        "compare": Feature(
            (330, 1_000_000),
            _class_and_models,
            {"Python": call("compare"), "nmrbench": nmrbench("compare made-up o1")},
            Baseline("statsmodels", peer("clustered_regression")),
        ),
        "regrade": Feature(
            (330, 1_000_000),
            _class_and_models,
            {"Python": call("regrade"), "nmrbench": nmrbench("regrade")},
            row_by_row,
        ),
        "mixed model": Feature(
            (5000, 50_000),
            _rows,
            {"Python": call("glmm")},
            Baseline(
                "lme4",
                ("Rscript", HERE / "glmm.R", "rows.csv"),
                available=shutil.which("Rscript") is not None,
            ),
        ),
        "report": Feature(
            (112, 1636),
            _recorded,
            {
                "Python": call("report"),
                "nmrbench": nmrbench("report"),
                "nmrbench publish": nmrbench("publish"),
            },
            Baseline("matplotlib and RDKit", peer("draw_pages")),
        ),
    }
