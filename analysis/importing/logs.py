"""Inspect logs. Each epoch is an attempt, and `supersede.sql` makes repeated samples count once."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from inspect_ai.log import EvalLog, EvalSample, read_eval_log
from pydantic_core import to_json

from nmrbench import problems
from nmrbench.agents.trace import TRACE_KEY
from nmrbench.analysis.importing.records import Attempt, Form, Origin, Posed, Run, SolverKind
from nmrbench.analysis.importing.regrading import RULING_ROUTES, remember_ruling
from nmrbench.analysis.importing.writer import Writer
from nmrbench.chem import Evidence, formula_of
from nmrbench.errors import InputError, NmrbenchError
from nmrbench.names import Resolution
from nmrbench.tasks.logs import RunInfo, SolverIdentity, run_info, solver_identity

_UNUSED = {"messages", "events", "events_data", "attachments", "timelines"}


class UnusableLogError(InputError):
    """A log that is damaged, or that another package's task wrote."""


def add_log(writer: Writer, path: Path) -> None:
    log = _read(path, header_only=True)
    info = run_info(log)
    if info is None:
        raise UnusableLogError(f"{path} is not the log of an nmrbench task.")
    log = _read(path, header_only=False)
    samples = [sample for sample in log.samples or () if _was_attempted(sample, log)]
    if not samples:
        writer.report.left_out.append(f"{path.name}: it holds no finished samples")
        return
    solver = solver_identity(log)
    attempts = [_attempt(sample, solver) for sample in samples]
    writer.replace(_describe(path, log, info, solver, samples), _posed(info, samples), attempts)
    rulings = _rulings(samples)
    for answer, ruling in rulings.items():
        remember_ruling(writer.store, answer, ruling)
    if rulings:
        writer.report.notes.append(
            f"{path.name} read {len(rulings):,} answers by overrides or the web, and so now does the store. "
            "`nmrbench sql rulings` lists them, and `nmrbench regrade --forget-rulings` drops them."
        )


def _rulings(samples: list[EvalSample]) -> dict[str, Resolution]:
    """Without these, a run scored with overrides or the web would lose points in the store."""
    grades = [score.metadata or {} for sample in samples for score in (sample.scores or {}).values()]
    return {
        grade["candidates"][0]: Resolution(grade["status"], grade["smiles"], grade["route"])
        for grade in grades
        if grade.get("route") in RULING_ROUTES
        and grade.get("candidates")
        and grade["status"] != "resolver_error"
    }


def _read(path: Path, *, header_only: bool) -> EvalLog:
    try:
        return read_eval_log(path, header_only=header_only, exclude_fields=None if header_only else _UNUSED)
    except Exception as error:
        # A cut or foreign file fails in zip, zstd, JSON or validation, each with errors of its own.
        raise UnusableLogError(f"{path} is not a readable Inspect log ({type(error).__name__}).") from error


def _was_attempted(sample: EvalSample, log: EvalLog) -> bool:
    """A sample that failed counts against its solver. One that the user stopped or struck out does not."""
    if sample.invalidation is not None:
        return False
    if sample.error is not None:
        return "CancelledError" not in sample.error.message
    return bool(sample.scores) or log.status == "success"


def _attempt(sample: EvalSample, solver: SolverIdentity) -> Attempt:
    stop = sample.output.choices[0].stop_reason if sample.output.choices else None
    cut_off = sample.limit is not None or stop in ("max_tokens", "model_length")
    usages = list(sample.model_usage.values())
    costs = [usage.total_cost for usage in usages if usage.total_cost is not None]
    read = [
        usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        for usage in usages
    ]
    return Attempt(
        problem_id=str(sample.id),
        form=Form.FAILED if sample.error else Form.CUT_OFF if cut_off else Form.RESPONSE,
        text=sample.output.completion,
        expect=solver.answer,
        attempt=sample.epoch,
        seconds=sample.total_time if sample.working_time is None else sample.working_time,
        input_tokens=sum(read) if usages else None,
        output_tokens=sum(usage.output_tokens for usage in usages) if usages else None,
        cost=sum(costs) if usages and len(costs) == len(usages) else None,
        evidence=to_json(sample.store[TRACE_KEY]).decode() if TRACE_KEY in sample.store else None,
        origin_id=sample.uuid,
    )


def _describe(
    path: Path, log: EvalLog, info: RunInfo, solver: SolverIdentity, samples: list[EvalSample]
) -> Run:
    config, limits = log.eval.model_generate_config.merge(log.plan.config), log.eval.config
    settings: dict[str, object] = {
        "prompt": solver.prompt,
        "temperature": solver.temperature,
        "effort": solver.effort,
    }
    if solver.prompt:
        settings |= {"answer": info.answer if info.answer != "name" else None}
        settings |= {"ranked": log.eval.task_args.get("ranked") or None}
    if solver.model:
        settings |= {"reasoning_tokens": config.reasoning_tokens, "top_p": config.top_p}
        settings |= {"max_tokens": config.max_tokens, "token_limit": limits.token_limit}
    # Our algorithms are seeded, so running one again repeats its attempts and adds none.
    seeded = solver.kind == "algorithm" and solver.name.startswith("nmrbench/")
    content = hashlib.sha256(to_json([(sample.id, sample.epoch, sample.uuid) for sample in samples]))
    return Run(
        run_key=f"log:{log.eval.eval_id}:{log.status}:{content.hexdigest()}",
        condition=info.condition.label,
        solver=solver.name,
        solver_kind=SolverKind(solver.kind),
        origin=Origin.RUN_HERE,
        source=path.name,
        settings=tuple(f"{name}={value}" for name, value in settings.items() if value is not None),
        model=solver.model,
        prompt=solver.prompt,
        temperature=solver.temperature,
        effort=solver.effort,
        tools=", ".join(solver.tools) or ("unknown" if solver.library == "unknown" else "none"),
        library=solver.library,
        circular=solver.circular,
        finished=log.status == "success",
        family=f"{solver.name}:{info.condition.label}" if seeded else log.eval.task_id,
        started_at=datetime.fromisoformat(log.eval.created).astimezone(UTC).replace(tzinfo=None),
    )


def _posed(info: RunInfo, samples: list[EvalSample]) -> Posed:
    """The set itself where it is still at hand as it was run, and otherwise what the log shows of it."""
    try:
        current = problems.load(Path(info.problem_file) if info.problem_file else info.problem_set)
    except NmrbenchError:
        current = None
    if current is not None:
        keys = {problem.id: problem.smiles for problem in current}
        same_keys = all(keys.get(str(sample.id)) == sample.target for sample in samples)
        if current.version == info.data_version or (same_keys and not info.problem_file):
            return Posed(current.name, info.data_version, current, current.private, len(current))
    shown = {str(sample.id): _problem(sample, info) for sample in samples}
    return Posed(info.problem_set, info.data_version, list(shown.values()), info.private, info.problem_count)


def _problem(sample: EvalSample, info: RunInfo) -> problems.Problem:
    evidence = Evidence.model_validate(sample.metadata["evidence"])
    return problems.Problem(
        id=str(sample.id),
        smiles=str(sample.target),
        formula=formula_of(str(sample.target)),
        difficulty=problems.Difficulty(sample.metadata["difficulty"]),
        h=evidence.h,
        c=evidence.c,
        flags=tuple(sample.metadata["flags"]),
        cluster=sample.metadata["cluster"],
        solvent=evidence.solvent,
        simulated=info.simulated,
    )
