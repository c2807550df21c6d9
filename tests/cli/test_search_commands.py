import json
import subprocess
import sys

import pytest

EPISODE_KEYS = {
    *("id", "match", "period", "time_s", "anchor", "attacking_side"),
    *("attacking_team", "defending_team", "outcome", "detail"),
}


def test_the_json_has_its_fixed_keys(run):
    run("split", "--test", "1")
    first = json.loads(run("matches", "--json").stdout)[0]
    assert first.items() >= {"id": "1", "home": "Reds", "away": "Blues", "split": "test"}.items()
    goal = json.loads(run("episodes", "--anchor", "goal", "--json").stdout)[0]
    assert goal.keys() >= EPISODE_KEYS
    answer = json.loads(run("find", goal["id"], "-k", 3, "--explain", "--json").stdout)
    assert answer["query"] == goal | {"facts": goal["facts"] | {"defenders_in_view": 10}}
    keys = EPISODE_KEYS | {"score", "facts", "rationale", "rationale_source"}
    assert [result.keys() >= keys for result in answer["results"]] == [True] * 3


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["find", "nothing"], 1, "no episode 'nothing'"),
        (["find"], 2, "Give one of"),
        (["find", "--at", "1:00"], 2, "needs --match"),
        (["find", "--text", " "], 1, "Describe the attack"),
        (["find", "--sketch", "absent.json"], 1, "cannot be read"),
        (["episodes", "--anchor", "header"], 2, "--anchor"),
        (["episodes", "--match", "9"], 1, "no match '9'"),
        (["episodes", "--attacking-team", "Bleus"], 1, "Blues"),
        (["train", "retrieval"], 1, "backline split"),
        (["evaluate", "retrieval"], 1, "backline split"),
        (["episodes", "--phase", "lo_block"], 1, "low_block"),
        (["index"], 2, "--every-second"),
        (["remove", "1", "9"], 1, "no match '9'"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(run, library, arguments, status, cause):
    (line,) = run(*arguments, status=status).stderr.splitlines()
    assert cause in line
    assert len(library.matches()) == 3


@pytest.mark.parametrize(
    "command", [["episodes"], ["find", "x"], ["evaluate", "retrieval"], ["split"]]
)
def test_an_empty_library_gets_one_line_and_is_not_created(run, tmp_path, command):
    (line,) = run(*command, folder=tmp_path / "none", status=1).stderr.splitlines()
    assert "backline add" in line
    assert not (tmp_path / "none").exists()


def test_a_stored_episode_is_searched_and_explained_without_torch(library):
    arguments = ["--library", library.folder, "find", library.episodes()[0].id, "--explain"]
    command = [sys.executable, "-X", "importtime", "-m", "backline", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "faiss" in imported
    assert not imported & {"torch", "polars", "kloppy", "matplotlib", "openai", "alembic"}
