"""The command line. Each module in `commands` attaches its commands to a group."""

from importlib import import_module
from pkgutil import iter_modules

from backline.cli import commands
from backline.cli.groups import main

for _module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")

__all__ = ["main"]
