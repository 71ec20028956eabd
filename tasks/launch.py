"""What Inspect knows while it builds a task, and does not pass on to the task's function."""

import inspect
from pathlib import Path
from types import FrameType

from inspect_ai.model import get_model


def launch_folder() -> Path:
    """Where the user ran Inspect, which moves into a task file's own folder to build its task."""
    loader = _inspect_frame("create_tasks")
    return Path(loader.f_locals.get("root_dir", Path.cwd())) if loader else Path.cwd()


def evaluated_model() -> str | None:
    """None where Python code builds the task, since any model may be chosen for it later."""
    return str(get_model()) if _inspect_frame("eval_resolve_tasks") else None


def _inspect_frame(function: str) -> FrameType | None:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_code.co_name == function and frame.f_globals["__name__"].startswith("inspect_ai."):
            break
        frame = frame.f_back
    return frame
