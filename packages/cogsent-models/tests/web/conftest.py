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
from playwright.sync_api import sync_playwright

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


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
