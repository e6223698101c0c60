"""The headless shell and the whole browser must treat a page alike."""

import psutil
import pytest
from playwright.async_api import Error as BrowserError

from pagewarden_fetcher.browser.chromium import Chromium
from pagewarden_fetcher.browser.finding import find_chromium
from tests.support.servers import program


@pytest.fixture(params=["preferred", "whole"])
def executable(request):
    return find_chromium(None) if request.param == "preferred" else program("chromium")


async def test_sites_are_isolated_popups_blocked_frames_drawn_and_no_name_resolved(executable, site, other_site):
    # `site` is also the proxy, so it is asked for whole addresses.
    site.pages[f"{other_site.url}/"] = "<p>Framed"
    site.pages[f"{site.url}/"] = f"<iframe src={other_site.url}></iframe><script>popup = open('/popup')</script>"
    chromium = await Chromium.launch(executable)
    try:
        page = await chromium.browser.new_page(proxy={"server": site.url, "bypass": "<-loopback>"})
        await page.goto(site.url)
        session = await chromium.browser.new_browser_cdp_session()
        targets = (await session.send("Target.getTargets"))["targetInfos"]
        assert [each["url"] for each in targets if each["type"] == "iframe"] == [f"{other_site.url}/"]
        assert await page.evaluate("popup") is None
        assert await page.evaluate("new Promise(requestAnimationFrame)") > 0
        assert site.visits_to(f"{site.url}/")[0].headers["Accept-Language"]

        direct = await chromium.browser.new_page()
        with pytest.raises(BrowserError, match="ERR_NAME_NOT_RESOLVED"):
            await direct.goto(other_site.url)
        assert not other_site.visits

        command = " ".join(psutil.Process(chromium.pid).cmdline()).split()
        for flag in ("--enable-features=", "--disable-features="):
            *earlier, ours = (set(word.removeprefix(flag).split(",")) for word in command if word.startswith(flag))
            assert earlier[0] <= ours, "Playwright has features that flags.py does not repeat"
    finally:
        await chromium.aclose()


def test_the_headless_shell_is_preferred(tmp_path, monkeypatch):
    for name in ("chromium", "chromium-headless-shell"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_chromium(None) == str(tmp_path / "chromium-headless-shell")
    assert find_chromium("chromium") == str(tmp_path / "chromium")
