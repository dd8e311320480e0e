from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Builds neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VLFOIL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout, in ../shared")
    return folder


def pytest_terminal_summary(terminalreporter):
    """Name each skipped test under its reason, so that a green run does not pass for a whole one."""
    by_reason = defaultdict(set)
    for report in terminalreporter.stats.get("skipped", []):
        by_reason[report.longrepr[-1].removeprefix("Skipped: ")].add(report.nodeid.partition("[")[0])
    for reason, tests in by_reason.items():
        terminalreporter.section(f"NOT RUN: {reason}", yellow=True)
        terminalreporter.line("\n".join(sorted(tests)))
