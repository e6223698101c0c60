"""The nats-server that `up` runs for one machine."""

import asyncio
import secrets
import shutil
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import structlog

from pagewarden.bus.client import connected
from pagewarden.bus.connection import local_url_file
from pagewarden.errors import UnavailableError
from pagewarden.settings import SystemSettings

_HOW_TO_GET = """\
nats-server is not on PATH. Get it in one of these ways:
  Debian, Ubuntu   sudo apt-get install nats-server     (it goes in /usr/sbin, which must be on PATH)
  macOS            brew install nats-server
  anywhere         https://github.com/nats-io/nats-server/releases
or set PAGEWARDEN_NATS_URL to a NATS server that has JetStream on."""

_START_TIME = 60

log = structlog.get_logger()


@asynccontextmanager
async def local_bus(settings: SystemSettings) -> AsyncIterator[None]:
    """One that is already running for this home, perhaps left by a killed `up`, is used as it is."""
    if await _answers(settings):
        yield
        return
    program = shutil.which("nats-server")
    if program is None:
        raise UnavailableError(_HOW_TO_GET)
    server = _Server(program, _configure(local_url_file(settings)))
    try:
        await server.start()
        await _until_it_answers(server, settings)
        keeper = asyncio.create_task(server.keep_running())
        try:
            yield
        finally:
            keeper.cancel()
    finally:
        await server.stop()


class _Server:
    process: asyncio.subprocess.Process | None = None

    def __init__(self, program: str, folder: Path) -> None:
        self._program = program
        self._folder = folder
        self.log_file = folder / "log"

    async def start(self) -> None:
        # In a session of its own, so that Ctrl-C leaves it running while the services drain.
        with self.log_file.open("wb") as output:
            self.process = await asyncio.create_subprocess_exec(
                *(self._program, "--config", "server.conf"),
                cwd=self._folder,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    async def keep_running(self) -> None:
        while self.process:
            log.warning("nats-server ended; starting it again", code=await self.process.wait())
            await asyncio.sleep(1)
            await self.start()

    async def stop(self) -> None:
        if self.process:
            with suppress(ProcessLookupError):
                self.process.terminate()
            await self.process.wait()


def _configure(url_file: Path) -> Path:
    """The address stays the same from run to run while its port is free. The token keeps other local users out."""
    folder = url_file.parent
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    before = urlsplit(url_file.read_text().strip() if url_file.exists() else "")
    token, port = before.username or f"t{secrets.token_hex(16)}", _free_port(before.port or 0)
    config = f'listen: "127.0.0.1:{port}"\njetstream {{ store_dir: "." }}\nauthorization {{ token: "{token}" }}\n'
    (folder / "server.conf").write_text(config)
    url_file.write_text(f"nats://{token}@127.0.0.1:{port}\n")
    return folder


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        if not wanted:
            raise
        return _free_port(0)


async def _answers(settings: SystemSettings) -> bool:
    try:
        async with connected(settings):
            return True
    except UnavailableError:
        return False


async def _until_it_answers(server: _Server, settings: SystemSettings) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_START_TIME):
            while server.process and server.process.returncode is None:
                if await _answers(settings):
                    return
    raise UnavailableError(f"nats-server did not start:\n{server.log_file.read_text()[-1000:]}")
