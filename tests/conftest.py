from functools import cache, partial

import pytest
from support import Run

from claimgraph import Checker, Settings
from claimgraph.cli import main
from claimgraph.verdict.loading import Models


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(folder))
    monkeypatch.setenv("CLAIMGRAPH_REVIEWS", str(folder / "reviews"))
    return folder


@pytest.fixture(scope="session", autouse=True)
def load_each_model_once():
    load, loaded, multilingual = Models.load, {}, cache(partial(Models.load_multilingual, Settings()))

    def cached(settings):
        key = (
            settings.quality,
            settings.verifier,
            settings.labels,
            settings.ranker,
            settings.device,
            settings.precision,
            settings.threads,
        )
        if key not in loaded:
            loaded[key] = load(settings)
        return loaded[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Models, "load", cached)
        patch.setattr(Models, "load_multilingual", lambda _: multilingual())
        yield


@pytest.fixture
def checker():
    return Checker()


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run
