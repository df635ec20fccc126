"""These tests read the built book, so `make test-site` builds it first. They never skip."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from logitfdr.compendium import ROOT
from logitfdr.publishing.pdf import find_browser


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    assert (ROOT / "_build" / "html" / "index.html").exists(), "run `make test-site`"
    return ROOT / "_build" / "html"


@pytest.fixture(scope="session")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def phone(address):
    """A browser 400 pixels wide, in which no outside name resolves."""
    blocked = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=[blocked])
        yield browser.new_context(viewport={"width": 400, "height": 800}, base_url=address)


@pytest.fixture
def page(phone, address):
    """An outside request, a missing file or an error in a script fails the test."""
    page, requests, faults = phone.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("response", lambda reply: faults.append(reply.url) if reply.status >= 400 else None)
    yield page
    page.close()
    assert not [url for url in requests if not url.startswith((address, "file:", "data:"))]
    assert not [fault for fault in faults if not fault.endswith("favicon.ico")]
