"""The system's own Chromium and Firefox, kept from reaching any other host."""

import shutil

import pytest

IN_BOTH_BROWSERS = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
CLIPBOARD = {"chromium": ["clipboard-read", "clipboard-write"], "firefox": []}
_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP checks.example.org 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX = {"network.dns.disabled": True, "dom.events.testing.asyncClipboard": True}


def launch(playwright, name="chromium"):
    if name == "chromium":
        return playwright.chromium.launch(executable_path=shutil.which(name), args=_CHROMIUM)
    # This channel drives an ordinary Firefox, by WebDriver BiDi.
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=_FIREFOX
    )
