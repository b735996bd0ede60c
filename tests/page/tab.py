"""The chat page, as a person uses it."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import sign_in

MARKUP = '<img src=x onerror="throw 1"><b>bold</b>'
LONG_ID = 1234567890123456789

expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page, site, user, path="/chat/new/"):
        self.page = page
        sign_in(page, site, user, path)
        self.box = page.locator("#question")
        self.turns = page.locator("#turns .turn")
        self.answer = self.turns.last.locator(".answer")

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def ask(self, text="Hello"):
        self.box.fill(text)
        self.box.press("Enter")
        expect(self(".question").last).to_have_text(text)
        expect(self.box).to_have_value("")

    def finished(self, count=1):
        expect(self("#turns .reply:not(.draft)")).to_have_count(count)

    def accessibility_faults(self):
        found = Axe().run(self.page).response["violations"]
        return [(fault["id"], fault["impact"], fault["nodes"][0]["html"]) for fault in found]
