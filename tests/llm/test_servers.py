"""Whatever a server does, the results arrive, with a message that says what happened."""

import asyncio
import json
import logging
import socket
import threading

import pytest

from backline.llm.settings import ModelSettings
from tests.llm.stand_in import StandIn, completion, like_vllm, refusal

KEY = "sk-secret-of-the-club"
TOO_LONG = "This model's maximum context length is 64 tokens. However, you requested 400 tokens."


@pytest.fixture
def search(run, library, goal):
    """Reranks and explains, checks that the plain results came, and returns the messages."""

    def search(mode="listwise"):
        options = ("--explain", "--rerank", "llm", "--rerank-mode", mode, "--json")
        result = run("find", goal, "-k", 3, *options)
        found, plain = json.loads(result.stdout), library.find(goal, 3)
        assert [one["id"] for one in found["results"]] == [one.id for one in plain]
        assert {one["rationale_source"] for one in found["results"]} == {"template"}
        assert "Not reranked" in result.stderr
        assert KEY not in result.output
        return result.stderr

    return search


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion("Candidate 2 pressed at 4.2 m."), "was not JSON"),  # the schema is ignored
        (refusal(400, "JSON schema features not supported."), "supports JSON schemas"),
        (refusal(400, TOO_LONG), "--max-model-len"),
        (refusal(400, "max_tokens=900 cannot be greater than max_model_len=64."), "longer context"),
        (completion('{"rank', "length"), "cut off"),  # also when silently shortened
        (completion(None), "was not JSON"),
        (refusal(401, f"Incorrect API key provided: {KEY}."), "BACKLINE_LLM_API_KEY"),
        (refusal(429, "Slow down."), "BACKLINE_LLM_CONCURRENCY"),
        (refusal(500, "Out of memory."), "answered 500: Out of memory."),
        ((200, {"choices": []}), "OpenAI-compatible"),
        ((200, b"{broken"), "OpenAI-compatible"),
        ((200, b"<h1>Welcome</h1>", {"content-type": "text/html"}), "OpenAI-compatible"),
    ],
)
def test_a_bad_reply(search, server, monkeypatch, reply, message):
    monkeypatch.setenv("BACKLINE_LLM_API_KEY", KEY)
    server.respond = lambda request: reply
    assert message in search()
    assert len(server.requests) <= 8


def test_an_unknown_model(search, server, monkeypatch):
    monkeypatch.setenv("BACKLINE_LLM_MODEL", "huge")
    assert "`huge` does not exist. Check BACKLINE_LLM_MODEL" in search("pointwise")


@pytest.mark.parametrize(
    ("top", "message"), [(None, "no log-probabilities"), ({"The": -1.0}, "neither yes nor no")]
)
def test_no_verdict(search, server, top, message):
    server.respond = lambda request: completion("The", top=top)
    assert message in search("pointwise")


def test_a_refused_connection(search, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("BACKLINE_LLM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "Cannot connect to http://127.0.0.1:" in search()


def test_a_hang_costs_one_time_out(search, server, monkeypatch):
    monkeypatch.setenv("BACKLINE_LLM_TIMEOUT", "0.5")
    server.respond = server.hang
    assert "did not answer within 0.5 s" in search()
    assert len(server.requests) <= 1


@pytest.mark.parametrize("form", ["{host}", "http://me:{key}@{host}", "http://{host}/v1?key={key}"])
def test_an_unusable_url_is_named_but_not_repeated(search, server, monkeypatch, form):
    host = f"127.0.0.1:{server.server_port}"
    monkeypatch.setenv("BACKLINE_LLM_URL", form.format(host=host, key=KEY))
    assert "BACKLINE_LLM_URL" in search()
    assert not server.requests


def test_no_model(search):
    assert "no model is set up" in search()


def test_a_passing_fault_is_retried(library, answer, server):
    faults = [refusal(503, "Busy.")] * 2
    server.respond = lambda request: faults.pop() if faults else like_vllm(request)
    assert library.rerank(answer, mode="listwise", weight=1)[0].id == answer[-1].id


def test_requests_are_concurrent_and_share_a_prefix(library, answer, server):
    texts = set(library.prompts(answer, "pointwise"))
    together = threading.Barrier(len(texts), timeout=30)
    server.respond = lambda request: (together.wait(), like_vllm(request))[1]
    assert "llm_score" in library.rerank(answer)[0].extra
    assert {"\n\n".join(m["content"] for m in r["messages"]) for r in server.requests} == texts
    assert len({text.partition("Candidate:")[0] for text in texts}) == 1


def test_replies_are_cached_by_model_and_prompt(library, answer, server, monkeypatch):
    first, asked = library.explain(answer), len(server.requests)
    assert library.explain(answer) == first
    assert len(server.requests) == asked
    monkeypatch.setenv("BACKLINE_LLM_MODEL", "other")
    library.explain(answer)
    assert len(server.requests) == 2 * asked


def test_a_server_with_one_model_needs_no_name_even_in_a_notebook(library, answer, server):
    async def cell():
        settings = ModelSettings(url=server.url.removesuffix("/v1"))
        return library.explain(answer, model=library.language_model(settings))

    assert asyncio.run(cell())[0].rationale_source == "llm"


def test_keys_go_only_where_they_belong(library, answer, server, monkeypatch, caplog):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-openai")
    monkeypatch.setenv("BACKLINE_LLM_API_KEY", f"{KEY}\n")
    with StandIn() as second, caplog.at_level(logging.DEBUG):
        library.explain(answer)
        elsewhere = ModelSettings(url=second.url, model="other")
        library.explain(answer, model=library.language_model(elsewhere))
    assert {headers["authorization"] for headers in server.headers} == {f"Bearer {KEY}"}
    assert {headers.get("authorization") for headers in second.headers} == {None}
    assert "for-openai" not in str(server.headers + second.headers)
    assert KEY not in caplog.text + repr(ModelSettings.from_environment())
    files = [path for path in library.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_match_data_follow_no_proxy_and_no_redirect(search, server, monkeypatch):
    with StandIn() as second:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, second.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.respond = lambda request: (307, b"", {"location": f"{second.url}/chat/completions"})
        assert "Redirects are not followed" in search()
    assert server.requests
    assert not second.requests
