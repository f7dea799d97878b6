import os
import tempfile

import pytest
from hypothesis import settings

from agents import Http, mcp_agent
from hitpoint.dsp.blas import one_blas_thread
from hitpoint.schema.telemetry import TELEMETRY_OFF
from support import Cli, PrefectApi, burst, save

pytest_plugins = ["browsers", "dask_cluster", "killing", "real_files"]

for name in [name for name in os.environ if name.startswith(("PREFECT_", "HITPOINT_"))]:
    del os.environ[name]
_prefect_home = tempfile.TemporaryDirectory()
os.environ.update(TELEMETRY_OFF, PREFECT_HOME=_prefect_home.name, PREFECT_LOGGING_LEVEL="CRITICAL")
one_blas_thread()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has a home of its own for what it runs in this process."""
    monkeypatch.setenv("HITPOINT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def hit_file(tmp_path):
    return save(tmp_path / "hit.wav", burst())


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """The real command, with a real service and Prefect server that last for the whole run."""
    cli = Cli(tmp_path_factory.mktemp("service") / "hôme")
    cli.home.mkdir()
    cli.configure()
    try:
        cli.first_start = cli.run("status")
        yield cli
    finally:
        cli.run("stop")


@pytest.fixture(scope="session")
def prefect_api(cli):
    return PrefectApi(cli)


@pytest.fixture
def flows(prefect_api):
    """The Python API, reporting to the real server."""
    from prefect.settings import temporary_settings

    from hitpoint import flows

    with temporary_settings({"api.url": prefect_api.url, "api.auth_string": prefect_api.login}):
        yield flows


@pytest.fixture
def render(flows):
    return flows.render_cue_sheet


@pytest.fixture(scope="session")
def agent(cli):
    """The official MCP client, on the real server."""
    with mcp_agent(cli) as agent:
        yield agent


@pytest.fixture
def http(cli):
    return Http(cli)


@pytest.fixture
def configure(cli):
    yield cli.configure
    cli.configure()
