"""Pagewarden from outside: its command, its processes, and a team with a plain NATS client."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import nats

from tests.support.servers import Process, free_port, program
from tests.support.waiting import until

COMMAND = [sys.executable, "-m", "pagewarden_cli"]
SERVICES = ("scheduler", "fetcher", "extractor", "repairer", "notifier")


class System:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.processes = []
        chosen = {
            "home": folder / "home",
            "allow_networks": "127.0.0.0/8",
            "allow_webhook_networks": "127.0.0.0/8",
            "browser": "off",
            "host_delay": "0s",
            "min_interval": "1s",
            "first_retry": "200ms",
        } | settings
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PAGEWARDEN_")}
        self.env |= {f"PAGEWARDEN_{name.upper()}": str(value) for name, value in chosen.items() if value is not None}
        self.env["PATH"] += os.pathsep + str(Path(program("nats-server")).parent)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in self.processes:
            process.running.terminate()
        for process in self.processes:
            process.stop()

    @property
    def nats_url(self):
        return self.env.get("PAGEWARDEN_NATS_URL") or self.run("bus-url").stdout.strip()

    def customise(self, code):
        """Python that each later process runs as it starts, in place of any given before."""
        (folder := self.folder / "customised").mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(code)
        self.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))

    def spawn(self, *arguments):
        port = free_port()
        log = self.folder / f"{'-'.join(arguments)}-{len(self.processes)}.log"
        self.processes.append(Process([*COMMAND, *arguments, "--port", port], log, self.env, port).start())
        return self.processes[-1]

    def start(self, *arguments):
        return wait_until_ready(self.spawn(*arguments))

    def start_each(self, services=SERVICES):
        return [wait_until_ready(process) for process in [self.spawn("serve", name) for name in services]]

    def run(self, *arguments, stdin=""):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True, timeout=120)

    def json(self, *arguments, stdin=""):
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes)

    def log_lines(self):
        return [json.loads(line) for line in self.logs().splitlines() if line.startswith("{") and line.endswith("}")]


def get(process, path):
    """The status and the body; no status if nothing listens."""
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{process.port}{path}", timeout=10) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


def wait_until_ready(process, seconds=120):
    deadline = time.monotonic() + seconds
    while get(process, "/readyz")[0] != 200:
        assert process.running.poll() is None and time.monotonic() < deadline, process.log.read_text()[-3000:]
        time.sleep(0.05)
    return process


class Team:
    def __init__(self, client, name):
        self.client, self.name, self.events = client, name, []

    def seen(self, kind, watch=None):
        return [event for event in self.events if event["type"] == kind and watch in (None, event["watch"])]

    async def publish(self, verb, body):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        await self.client.jetstream().publish(f"pagewarden.request.{self.name}.{verb}", raw)

    async def request(self, verb, body):
        """Gives the `accepted` or `rejected` event."""
        request_id = uuid.uuid4().hex
        await self.publish(verb, body | {"request_id": request_id})
        return (await until(lambda: [event for event in self.events if event.get("request_id") == request_id]))[0]

    async def checked_after(self, verb, body):
        """Gives the envelope of the check that the request causes."""
        before = len(self.seen("checked", body["id"]))
        answer = await self.request(verb, body)
        assert answer["type"] == "accepted", answer
        return (await until(lambda: self.seen("checked", body["id"])[before:], 120))[0]["result"]

    async def put(self, **watch):
        return await self.checked_after("put", {"every": "1d"} | watch)

    async def check(self, watch):
        """Gives the envelope of the check that answers this request, though an earlier one may still be under way."""
        answer = await self.request("check", {"id": watch})
        assert answer["type"] == "accepted", answer

        def answers():
            return [each for each in self.seen("checked") if answer["request_id"] in each.get("request_ids", ())]

        return (await until(answers, 120))[0]["result"]

    async def query(self, verb, body):
        reply = await self.client.request(f"pagewarden.query.{self.name}.{verb}", json.dumps(body).encode(), 60)
        return json.loads(reply.data)


@asynccontextmanager
async def joined(url, name=None, **options):
    async def ignore(_):
        pass

    client = await nats.connect(url, max_reconnect_attempts=-1, reconnect_time_wait=0.2, error_cb=ignore, **options)
    team = Team(client, name or f"team{uuid.uuid4().hex[:8]}")

    async def note(message):
        team.events.append(json.loads(message.data))

    await client.subscribe(f"pagewarden.event.{team.name}.>", cb=note)
    await client.flush()
    try:
        yield team
    finally:
        await client.close()
