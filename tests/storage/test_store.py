import pkgutil
import sqlite3
from contextlib import closing
from dataclasses import fields
from importlib import import_module

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from backline import Library, storage
from backline.football.errors import LibraryError
from backline.ingest.discover import discover
from backline.storage.schema import metadata
from backline.storage.store import Store


def test_the_migrations_build_exactly_the_schema(tmp_path):
    for module in pkgutil.iter_modules(storage.__path__):
        import_module(f"backline.storage.{module.name}")
    with closing(Store(tmp_path)) as store, store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_match_comes_back_as_it_was_read(library, downloads):
    read, stored = discover([downloads / "1"])[0][0].read(), library.match("1")
    for field in fields(read):
        np.testing.assert_equal(getattr(stored, field.name), getattr(read, field.name), field.name)


def test_a_failure_while_adding_leaves_no_part_of_the_match(library, downloads, monkeypatch):
    library.remove("3")
    before = library.episodes()

    def fail(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("backline.storage.matches.mark_derived", fail)
        library.add(downloads / "3")
    assert ([match.id for match in library.matches()], library.episodes()) == (["1", "2"], before)
    assert [match.id for match in library.add(downloads).added] == ["3"]
    assert len(list((library.folder / "matches").iterdir())) == 3


def test_a_library_from_a_newer_release_is_refused(library):
    with closing(sqlite3.connect(library.folder / "backline.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(LibraryError, match="newer Backline"):
        Library.open(library.folder).matches()


def test_a_database_is_not_used_with_another_librarys_folder(library, tmp_path):
    Store(tmp_path / "other").close()
    (tmp_path / "other" / "backline.sqlite").replace(library.folder / "backline.sqlite")
    with pytest.raises(LibraryError, match="another library"):
        Library.open(library.folder).matches()
