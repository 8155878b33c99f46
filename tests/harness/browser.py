"""Headless Chromium, for local files."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def page_of(world, **options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), env=world.env, args=["--disable-quic", "--disable-gpu"]
        )
        yield browser.new_page(**options)
        browser.close()
