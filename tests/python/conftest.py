"""The package's tests. With `--core`, they run on an extension module with an emulated GPU."""

import importlib.util
import os
import sys
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--core", help="the path of another cudaintra._core")


def pytest_configure(config):
    if path := config.getoption("--core"):
        os.environ["CUDAINTRA_REQUIRE_GPU"] = "1"
        spec = importlib.util.spec_from_file_location("cudaintra._core", path)
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])


def pytest_terminal_summary(terminalreporter):
    """A line for each case, as GoogleTest's, which `./run test` counts."""
    words = {"passed": "OK", "skipped": "SKIPPED", "failed": "FAILED", "error": "FAILED"}
    for outcome, word in words.items():
        for report in terminalreporter.stats.get(outcome, []):
            name = "_".join(report.nodeid.rpartition("/")[2].replace(",", " ").split())
            terminalreporter.write_line(
                f"[ {word} ] {name} ({int(1000 * getattr(report, 'duration', 0))} ms)"
            )


def need(kind, is_there, lack):
    """Skips the test, or fails it on a machine that is meant to have that."""
    if not is_there:
        assert f"CUDAINTRA_REQUIRE_{kind}" not in os.environ, lack
        pytest.skip(lack)


@pytest.fixture(autouse=True)
def _no_unexpected_damage():
    import cudaintra

    with warnings.catch_warnings():
        warnings.simplefilter("error", cudaintra.DamageWarning)
        yield


@pytest.fixture(scope="session")
def has_gpu():
    import cudaintra

    return cudaintra.Decoder().device is not None


@pytest.fixture(params=["cpu", "cuda:0"], ids=["cpu", "cuda0"])
def device(request):
    need("GPU", request.param == "cpu" or request.getfixturevalue("has_gpu"), "there is no GPU")
    return request.param


@pytest.fixture(params=["cuda:0"], ids=["cuda0"])
def gpu(request, has_gpu):
    need("GPU", has_gpu, "there is no GPU")
    return request.param


@pytest.fixture(scope="session")
def cases():
    return ROOT / "tests/data"


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("CUDAINTRA_CORPUS", ROOT.parent / "shared/corpus"))
    need("CORPUS", folder.is_dir(), "there is no corpus")
    return folder


@pytest.fixture(scope="session")
def program():
    """Gives the path of one that the build names in a variable."""

    def find(variable):
        need("TOOLS", os.environ.get(variable), f"{variable} is not set")
        return os.environ[variable]

    return find
