"""One running Chromium, with the Playwright driver that speaks to it."""

import asyncio
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Self

import structlog
from playwright.async_api import Browser, CDPSession, Playwright, async_playwright
from playwright.async_api import Error as BrowserError

from pagewarden.errors import PageError
from pagewarden_fetcher import metrics
from pagewarden_fetcher.browser.flags import flags_for

log = structlog.get_logger()

ANSWER_SECONDS = 5.0  # a browser that takes longer over housekeeping has hung
_LAUNCH_MILLISECONDS = 60_000
# The rest of the environment holds the store's and the model's credentials.
_INHERITED = re.compile(r"PATH|HOME|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH|CHROME_DEVEL_SANDBOX")
_PRIVATE_KILOBYTES = re.compile(r"RssAnon:\s*(\d+)")


class Chromium:
    def __init__(self, driver: Playwright, browser: Browser, session: CDPSession, pid: int) -> None:
        self.browser = browser
        self.pid = pid
        self.users = 0
        self.pages_rendered = 0
        self._driver = driver
        self._session = session

    @classmethod
    async def launch(cls, executable: str) -> Self:
        driver = await async_playwright().start()
        try:
            browser = await _launched(driver, executable)
            session = await browser.new_browser_cdp_session()
            processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except BaseException as error:
            await driver.stop()
            if isinstance(error, BrowserError):
                cause = f"{executable} did not start ({error.message.splitlines()[0]})"
                raise PageError("needs_browser", f"{cause}; set PAGEWARDEN_BROWSER to a working Chromium") from None
            raise
        metrics.BROWSER_LAUNCHES.inc()
        return cls(driver, browser, session, next(each["id"] for each in processes if each["type"] == "browser"))

    async def memory(self) -> int | None:
        """The private bytes of its processes (0 where the system does not tell), or None if it does not answer."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                processes = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except Exception:  # a dead driver raises a bare Exception
            return None
        return sum(_private_bytes(process["id"]) for process in processes)

    async def aclose(self) -> None:
        try:
            with suppress(BrowserError):
                await asyncio.wait_for(self.browser.close(), ANSWER_SECONDS)
        except TimeoutError:
            with suppress(OSError):
                os.kill(self.pid, signal.SIGKILL)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._driver.stop(), ANSWER_SECONDS)


async def _launched(driver: Playwright, executable: str) -> Browser:
    async def launch(*, sandbox: bool) -> Browser:
        return await driver.chromium.launch(
            executable_path=executable,
            args=flags_for(executable),
            ignore_default_args=["--disable-popup-blocking"],
            env={name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)},
            chromium_sandbox=sandbox,
            timeout=_LAUNCH_MILLISECONDS,
            handle_sigint=False,  # the service finishes its pages first
        )

    if os.geteuid() != 0:
        try:
            return await launch(sandbox=True)
        except BrowserError as error:
            if "sandbox" not in error.message.lower():
                raise
    log.warning("browser_unsandboxed", advice="run as a user other than root, with user namespaces allowed")
    return await launch(sandbox=False)


def _private_bytes(pid: int) -> int:
    with suppress(OSError):
        if found := _PRIVATE_KILOBYTES.search(Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0
