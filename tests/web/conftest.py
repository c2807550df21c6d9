import shutil
import threading

import pytest

from backline.web.server import Server
from tests.hostile import hostile  # noqa: F401


@pytest.fixture(scope="module")
def url(hostile):  # noqa: F811
    server = Server(hostile, port=0)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield server.url
    server.should_exit = True
    thread.join()


# Not for the session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error or dialog. `page.problems` lists them."""
    page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    page.problems = []
    page.on("console", lambda line: line.type == "error" and page.problems.append(line.text))
    page.on("pageerror", lambda error: page.problems.append(error.message))
    page.on("dialog", lambda dialog: (page.problems.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert page.problems == []
