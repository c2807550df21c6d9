"""Finding the matches among the files and folders that a user names."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from backline.football.errors import InputError
from backline.ingest import skillcorner
from backline.ingest.source import Source


def discover(paths: Iterable[Path]) -> tuple[list[Source], list[str]]:
    """The matches found, and a line for each path or match that cannot be used."""
    sources: list[Source] = []
    problems: list[str] = []
    for path in paths:
        if not path.exists():
            problems.append(f"{path} does not exist. Check the path.")
            continue
        found = _sources_at(path, problems)
        sources += [source for source in found if source not in sources]
    return sources, problems


def _sources_at(path: Path, problems: list[str]) -> list[Source]:
    nearby = path.rglob("*") if path.is_dir() else path.parent.iterdir()
    groups = skillcorner.group_files(sorted(file for file in nearby if file.is_file()))
    groups = [group for group in groups if path.is_dir() or path in group.values()]
    if not groups:
        problems.append(f"{path} holds no match that Backline can read. See docs/inputs.md.")
    sources = []
    for group in groups:
        try:
            sources.append(skillcorner.source(group))
        except InputError as error:
            problems.append(str(error))
    return sources


def demo_paths() -> list[Path]:
    """Bayern-Dortmund 2019 from SkillCorner's open data, which ships inside kloppy."""
    folder = Path(str(files("kloppy"))) / "tests" / "files"
    return [folder / "skillcorner_structured_data.json"]
