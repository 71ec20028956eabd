"""Tests never download. Those that need published data skip without it, except where it is required."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from nmrbench.errors import DataUnavailableError

os.environ["NMRBENCH_OFFLINE"] = "1"
os.environ.setdefault("NMRBENCH_MIRROR", str(Path(__file__).resolve().parents[2] / "shared" / "data"))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def skip_or_fail(reason):
    if os.environ.get("NMRBENCH_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def published_data():
    """Ask for this in any test that reads a published file."""
    from nmrbench import downloads

    try:
        for source in downloads.sources():
            downloads.fetch(source)
    except DataUnavailableError:
        skip_or_fail("needs the published data: run `nmrbench fetch` or set NMRBENCH_MIRROR")


@pytest.fixture(scope="session")
def cases():
    """The folder of labelled cases that lies beside the mirror."""
    folder = Path(os.environ["NMRBENCH_MIRROR"]).parent / "cases"
    if not folder.is_dir():
        skip_or_fail("needs the folder of labelled cases beside NMRBENCH_MIRROR")
    return folder


@pytest.fixture
def cli(capsys):
    """Run `nmrbench` in this process, and return its exit code, output and errors."""
    from nmrbench.cli import main

    def run(*arguments):
        capsys.readouterr()
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
        return (code, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium through Playwright."""
    import shutil

    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        skip_or_fail("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
