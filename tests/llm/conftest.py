import os

import pytest

from tests.llm.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    for name in [name for name in os.environ if name.startswith("BACKLINE_LLM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server(no_model, monkeypatch):
    """A stand-in for vLLM, set up as the language model."""
    with StandIn() as server:
        monkeypatch.setenv("BACKLINE_LLM_URL", server.url)
        monkeypatch.setenv("BACKLINE_LLM_MODEL", "tiny")
        yield server


@pytest.fixture
def goal(library):
    return library.episodes(anchor="goal")[0].id


@pytest.fixture
def answer(library, goal):
    return library.find(goal, 8, outcome="any")
