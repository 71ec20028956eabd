"""Sites take seconds to build, so each is built once."""

import pytest
from support import sites

from nmrbench import reports


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return sites.fill_store(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="session")
def private(store, tmp_path_factory):
    return reports.report(store, tmp_path_factory.mktemp("private") / "report").index.parent


@pytest.fixture(scope="session")
def public(store, tmp_path_factory):
    """With the keys of `course` shown, so that what else is held back is held back for its own sake."""
    return reports.publish(store, tmp_path_factory.mktemp("public") / "site", reveal=["course"]).index.parent
