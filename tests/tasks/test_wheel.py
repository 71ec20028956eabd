import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PACKAGES = {"src/nmrbench": "nmrbench"} | {
    name: f"nmrbench/{name}" for name in ("tasks", "scorers", "human_data", "analysis", "reports")
}


def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    if not shutil.which("uv"):
        pytest.skip("needs uv to build the wheel")
    # A copy, since a build leaves files beside its source.
    source = tmp_path / "source"
    for folder in PACKAGES:
        shutil.copytree(
            CHECKOUT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / file, source)
    expected = {
        f"{package}/{file.relative_to(source / folder).as_posix()}"
        for folder, package in PACKAGES.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    # Installing the project has left the build's requirements in uv's cache.
    subprocess.run(
        ["uv", "build", "--wheel", "--offline", "--quiet", "--out-dir", tmp_path, source], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        entry_points = next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert "[inspect_ai]\nnmrbench = nmrbench._registry" in wheel.read(entry_points).decode()
    assert packed == expected
    assert {"nmrbench/problems/practice.jsonl", "nmrbench/tasks/prompts/knowledge.txt"} <= packed
