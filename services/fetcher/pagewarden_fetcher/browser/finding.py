"""Where Chromium is. Loads no Playwright."""

import shutil
from pathlib import Path

from pagewarden.errors import PageError

_USUAL = (
    "chromium-headless-shell",  # the same engine without windows, which costs less for each page
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium(setting: str | None) -> str:
    """The program's path. Raises PageError("needs_browser"), saying how to get one."""
    if setting and setting.lower() == "off":
        cause = "PAGEWARDEN_BROWSER is off; install Chromium and unset it, or set it to Chromium's path"
    elif found := next(filter(None, map(shutil.which, [Path(setting).expanduser()] if setting else _USUAL)), None):
        return str(found)
    elif setting:
        cause = f"there is no program at {setting}; set PAGEWARDEN_BROWSER to Chromium's path"
    else:
        cause = "Chromium is not on PATH; install it (`apt install chromium`) or set PAGEWARDEN_BROWSER to its path"
    raise PageError("needs_browser", f"this page needs a browser, but {cause}")
