"""Chromium's command line, which follows Playwright's own."""

from pathlib import Path

# Of two lists of features only the last counts, so ours repeat Playwright's. A test compares them.
_ON_IN_PLAYWRIGHT = ("CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies")
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
# A cookie then belongs to an origin, as a secret does.
_ON = ("EnablePortBoundCookies", "EnableSchemeBoundCookies")
# Each context would start a process to draw its address bar's menus, and another in reserve.
_OFF = ("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess")

_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--disable-gpu",
    # Nothing may leave except through a rendering's proxy: no name resolves, and there is no UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    f"--enable-features={','.join(_ON + _ON_IN_PLAYWRIGHT)}",
    f"--disable-features={','.join(_OFF + _OFF_IN_PLAYWRIGHT)}",
    "--js-flags=--max-old-space-size=512",
    # The headless shell, unlike the whole browser, neither isolates sites nor blocks popups unless it is told to.
    "--site-per-process",
    "--block-new-web-contents",
)


def flags_for(executable: str) -> tuple[str, ...]:
    """The whole browser asks sites for the system's language. The headless shell would ask for none."""
    return (*_FLAGS, "--accept-lang=en-US,en") if "headless" in Path(executable).name else _FLAGS
