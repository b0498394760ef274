import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=installed)
        except Error:
            if installed or os.environ.get("CI"):
                raise
            pytest.skip("There is no browser: install Chromium, or run `playwright install chromium`.")
        yield browser
        browser.close()


@pytest.fixture
def no_rate_limit(monkeypatch):
    """A script plays far faster than a person."""
    monkeypatch.setattr("belote_app.browser.guard.REQUESTS_A_SECOND", 10**6)
