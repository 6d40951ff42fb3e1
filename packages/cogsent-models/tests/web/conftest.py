import shutil
import threading
from dataclasses import replace

import httpx2
import pytest
from cogsent_models import Model
from cogsent_models.app.server.access import Access
from cogsent_models.app.server.app import create_app
from cogsent_models.app.server.limits import Limits
from cogsent_models.app.server.listen import address, listen, server_of
from playwright.sync_api import expect, sync_playwright

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def with_classes(model):
    """Gives the model under other class names."""

    def rename(*classes):
        saved = replace(model.saved, config=replace(model.config, classes=classes))
        return Model(saved, model.featurizer)

    return rename


@pytest.fixture
def serve(model):
    """Starts a real server on a free loopback port, and gives a client of it."""
    running = []

    def start(served=model, token=None, **limits):
        access = Access(token=token)
        listener = listen(access, 0)
        server = server_of(create_app(served, access, Limits(**limits)))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        client = httpx2.Client(base_url=address(listener), timeout=120, trust_env=False)
        running.append((client, server, thread))
        return client

    yield start
    for client, server, thread in running:
        client.close()
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens an address at phone width. The page may ask for nothing outside it, nor log errors."""
    page, outside, errors = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))

    def open_page(url, within=None):
        def is_outside(address):
            return not address.startswith((str(within or url), "blob:", "data:"))

        page.route(is_outside, lambda route: outside.append(route.request.url) or route.abort())
        page.goto(str(url))
        return page

    yield open_page
    page.close()
    assert (outside, errors) == ([], [])


@pytest.fixture
def check_text_stays_text_and_fits():
    def check(page):
        assert page.locator("[data-planted]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")

    return check
