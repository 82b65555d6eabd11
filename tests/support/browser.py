"""One real browser for all the tests of the report."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from pytest import skip

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 60_000


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        skip("there is no Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--no-first-run", *OFFLINE])
        yield browser
        browser.close()


class ReportPage:
    """A tab that notes each error of the page, and each request for another file, in `faults`."""

    def __init__(self, browser, width):
        self.page, self.width, self.faults = browser.new_page(viewport={"width": width, "height": 800}), width, []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("request", lambda request: request.is_navigation_request() or self.faults.append(request.url))

    def open(self, report, address=""):
        self.page.goto("about:blank")
        self.page.goto(report.as_uri() + address)
        self.page.wait_for_selector("#panel > *")

    def search(self, text):
        self.page.fill("#search", text)

    def shows(self, name):
        expect(self.page.locator("#chosen")).to_have_text(name)

    def says(self, words):
        expect(self.page.locator("#nothing")).to_contain_text(words)

    def tab(self, title):
        self.page.click(f"#panel .tabs a:has-text('{title}')")
        expect(self.page.locator("#panel .tabs [aria-current=true]")).to_contain_text(title)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_text_contents()]

    def ids(self):
        """Of the list's entries."""
        return self.texts(".entry .name > :last-child")
