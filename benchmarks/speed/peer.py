"""changedetection.io, watching the same pages."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import httpx

from benchmarks.speed.meter import cpu_seconds
from benchmarks.speed.sites import Sites
from tests.support.servers import Process, free_port

VERSION = "0.60.10"
# Without these it would call home, and its default watches would visit public sites.
_QUIET = {
    "DISABLE_VERSION_CHECK": "true",
    "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
    "LLM_FEATURES_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LOGGER_LEVEL": "DEBUG",  # its default
}
_MAKE_STORE = """
import json, sys
from changedetectionio.store import ChangeDetectionStore
store = ChangeDetectionStore(sys.argv[1], include_default_watches=False)
store.data["settings"]["application"]["api_access_token_enabled"] = False
store.data["settings"]["requests"]["time_between_check"]["weeks"] = 50
store.commit()
for name, url in json.loads(sys.argv[2]).items():
    store.add_watch(url, extras={"title": name, "processor": sys.argv[3], "fetch_backend": "html_requests"})
"""


def installed(venv: Path) -> Path:
    """With its bytecode compiled, or its subprocesses would be unfairly slow."""
    if not (venv / "bin" / "changedetection.io").exists():
        uv = str(Path(sys.executable).with_name("uv"))
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, str(venv)], check=True)
        install = ["pip", "install", "--quiet", "--compile-bytecode", "--python", str(venv)]
        subprocess.run([uv, *install, f"changedetection.io=={VERSION}"], check=True)
    return venv / "bin"


class Peer:
    def __init__(self, programs: Path, folder: Path, sites: Sites) -> None:
        folder.mkdir(parents=True)
        env, port = os.environ | _QUIET | sites.env, free_port()
        making = [programs / "python", "-c", _MAKE_STORE, folder, json.dumps(sites.urls), sites.processor]
        subprocess.run(making, env=env, check=True, capture_output=True)
        command = [programs / "changedetection.io", "-d", folder, "-h", "127.0.0.1", "-p", port]
        self._process = Process(command, folder.with_suffix(".log"), env, port)
        self._api = httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=120)
        self._sites = sites

    async def __aenter__(self) -> "Peer":
        self._process.start().wait_for_port()
        self._pid = self._process.running.pid
        await self._until_checked(len(self._sites.urls))
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._api.aclose()
        self._process.stop()

    async def measure(self, rounds: int) -> dict[str, float]:
        """After the first round, which has warmed it up."""
        before = cpu_seconds(self._pid)
        for _ in range(rounds):
            for name in self._sites.urls:
                self._sites.checked(name)
            done = self._finished()
            (await self._api.get("/watch?recheck_all=1")).raise_for_status()
            await self._until_checked(done + len(self._sites.urls))
        speed = rounds * len(self._sites.urls) / (cpu_seconds(self._pid) - before)
        errors = [bool(watch["last_error"]) for watch in (await self._api.get("/watch")).json().values()]
        return {"per_cpu_second": round(speed, 1), "share_without_an_error": round(1 - sum(errors) / len(errors), 2)}

    def _finished(self) -> int:
        return self._process.log.read_bytes().count(b" completed watch ")

    async def _until_checked(self, count: int) -> None:
        """From its log: polling its API would be counted against it."""
        async with asyncio.timeout(900):
            while self._finished() < count:
                await asyncio.sleep(0.05)
