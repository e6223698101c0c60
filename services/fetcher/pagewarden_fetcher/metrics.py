"""What fetching counts. No label holds a host or a team."""

from prometheus_client import Counter, Histogram

FETCHES = Counter("pagewarden_fetches", "Fetches that ended, by method and outcome", ["method", "outcome"])
FETCH_SECONDS = Histogram(
    "pagewarden_fetch_seconds", "Time that a fetch took", ["method"], buckets=(0.05, 0.25, 1, 2.5, 5, 15, 45, 120)
)
BLOCKS = Counter("pagewarden_blocks", "Block and challenge pages met", ["vendor"])
BROWSER_LAUNCHES = Counter("pagewarden_browser_launches", "Times that Chromium was started")
BROWSER_CLOSES = Counter("pagewarden_browser_closes", "Times that Chromium was given up", ["reason"])
HOST_WAITS = Counter("pagewarden_host_waits", "Jobs sent away until their host's turn")
HOST_BUSY = Counter("pagewarden_host_busy", "Jobs whose host's turn could not come before their deadline")
HOST_BACKOFFS = Counter("pagewarden_host_backoffs", "Times that a host was left alone after it objected")
UNCHANGED = Counter("pagewarden_unchanged_pages", "Pages that were not sent on, by what showed them unchanged", ["by"])
SHARED_FETCHES = Counter("pagewarden_shared_fetches", "Checks that were served by the fetch of another")
