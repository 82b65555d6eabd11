import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["support.postgres", "support.reading", "support.results", "support.running", "support.tuning"]

# A shell that starts the tests in the background has them ignore Ctrl-C, which some of them press.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache of embeddings."""
    os.environ["NEARKIN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(os.environ.get("NEARKIN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}; set NEARKIN_DATA")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "data"
