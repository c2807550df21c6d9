"""`llm serve`."""

import shlex
import signal
import sys
from contextlib import suppress

import click

from backline.cli.groups import main
from backline.cli.output import say, warn
from backline.football.errors import BacklineError

_DEFAULT_MODEL = "Qwen/Qwen3-4B-Instruct-2507"


@main.group()
def llm() -> None:
    """Run a language model on this machine."""


@llm.command()
@click.option(
    "--model",
    envvar="BACKLINE_LLM_MODEL",
    default=_DEFAULT_MODEL,
    show_default=True,
    show_envvar=True,
    help="A Hugging Face name, or a folder.",
)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--python", metavar="PATH", help="The Python of another environment that has vLLM.")
@click.option("--wait", "wait_s", default=1800, show_default=True, help="Seconds to allow a start.")
@click.argument("vllm_options", nargs=-1)
def serve(
    model: str, port: int, python: str | None, wait_s: int, vllm_options: tuple[str, ...]
) -> None:
    """Serve a model with vLLM on 127.0.0.1, with telemetry off, until Ctrl-C.

    \b
    backline llm serve
    backline llm serve --port 8100 -- --gpu-memory-utilization 0.6
    """
    from backline.llm import serving

    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.default_int_handler)
    python = python or sys.executable
    started = serving.serve(model, port, python=python, wait_s=wait_s, arguments=vllm_options)
    with suppress(KeyboardInterrupt), started as server:
        warn("The model is ready; Ctrl-C stops it. In the terminal where you search, run:")
        say(f"export BACKLINE_LLM_URL={server.url} BACKLINE_LLM_MODEL={shlex.quote(model)}")
        status = server.process.wait()
        raise BacklineError(f"vLLM stopped with status {status}. Its log, above, says why.")
