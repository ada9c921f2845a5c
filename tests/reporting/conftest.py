import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def open_page():
    """Opens a file on a laptop's screen, and checks that it is whole and asks for nothing else."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)

        def open_file(path):
            page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
            requested = []
            page.on("request", lambda request: requested.append(request.url))
            page.goto(path.as_uri())
            assert [url for url in requested if not url.startswith("data:")] == [path.as_uri()]
            assert page.evaluate("[...document.images].every(i => i.naturalWidth && i.alt)")
            assert page.evaluate("[...document.links].every(a => document.querySelector(a.hash))")
            assert page.evaluate("document.documentElement.scrollWidth") <= 1280
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            return page

        yield open_file
        browser.close()
