import os
import uuid

import pytest
from sqlalchemy import make_url

from backline import Library
from backline.storage.engines import postgres


@pytest.fixture
def postgres_url():
    """An empty database on the server that BACKLINE_TEST_POSTGRES names."""
    if not (server := os.environ.get("BACKLINE_TEST_POSTGRES")):
        pytest.skip("BACKLINE_TEST_POSTGRES names no PostgreSQL server")
    name, engine = f"backline_{uuid.uuid4().hex}", postgres(server)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as admin:
        admin.exec_driver_sql(f"CREATE DATABASE {name}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        admin.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def stored(database_url, downloads, tmp_path):
    """A library of the three scripted matches, in each kind of database."""
    with Library.open(tmp_path / "stored", database_url=database_url) as library:
        library.add(downloads)
        yield library
