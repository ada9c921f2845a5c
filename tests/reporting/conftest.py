import pytest


@pytest.fixture
def open_page(browser):
    """Opens a file on a laptop's screen, and checks that it is whole and asks for nothing else."""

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

    return open_file
