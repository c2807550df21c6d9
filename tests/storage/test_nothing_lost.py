import resource
import signal

import pytest

from backline import BacklineError
from tests.crashes import PROCESSES, add_elsewhere, contents, kill_at_random
from tests.scenes import random_scenes, write_skillcorner


def test_a_kill_leaves_a_sound_library(tmp_path):
    assert kill_at_random(tmp_path, kills=4) == 4


@pytest.mark.parametrize("room", [1000, 200_000])
def test_a_full_disk_gets_a_message_and_loses_nothing(library, tmp_path, room):
    """With little room the match's file fails; with more, the database does."""
    new, before = write_skillcorner(tmp_path, 4, random_scenes(4, 2)), contents(library)
    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(BacklineError, match=str(library.folder)):
            library.add(new)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert contents(library) == before
    assert library.check().sound
    assert len(library.add(new).added) == 1


def test_two_writers_and_a_reader_at_once(stored, database_url, tmp_path):
    for match_id in range(4, 10):
        write_skillcorner(tmp_path / str(match_id % 2), match_id, random_scenes(match_id, 4))
    writers = [
        PROCESSES.Process(target=add_elsewhere, args=(stored.folder, database_url, tmp_path / half))
        for half in "01"
    ]
    query, searches = stored.episodes()[0].id, 0
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert len(stored.find(query)) == 5
        searches += 1
    assert [writer.exitcode for writer in writers] == [0, 0]
    assert searches
    assert [match.id for match in stored.matches()] == list("123456789")
    assert len(stored.episodes()) == sum(match.summary["episodes"] for match in stored.matches())
    assert stored.check().sound
