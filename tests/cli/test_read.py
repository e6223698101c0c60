import json
import os
import pty
import ssl
import subprocess
import sys

import pytest
import trustme

from tests.support.shop import product
from tests.support.site import Site
from tests.support.system import COMMAND, System

URL = "https://shop.example/p/kettle"


@pytest.fixture
def cli(tmp_path):
    return System(tmp_path)


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "kettle.html").write_text(product(49.9, "Kettle \x1b[2J [bold]one[/bold]"))
    return tmp_path / "kettle.html"


def on_a_terminal(cli, *arguments, stream="stdout"):
    screen, terminal = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: terminal}
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], env=cli.env | {"TERM": "xterm"}, **streams)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as reader:
        try:
            while chunk := reader.read(4096):
                shown += chunk
        except OSError:  # Linux's way of saying that the other side has closed
            pass
    assert process.wait() == 0
    return shown.decode()


def test_a_pipe_gets_the_envelope(cli, site):
    site.pages["/kettle"] = product(49.9)
    envelope = cli.json("read", f"{site.url}/kettle")
    assert list(envelope) == ["success", "reliable", "scraped_at", "duration_ms", "security", "entity", "product"]
    assert envelope["security"] == {"level": "none", "vendor": None, "fetch": "http"}
    assert [envelope["product"][name] for name in ("domain", "price", "currency", "ean")] == [
        "127.0.0.1",
        49.9,
        "EUR",
        None,
    ]


def test_a_terminal_gets_a_table_that_the_page_cannot_steer(cli, saved):
    table = on_a_terminal(cli, "read", URL, "--html", saved, "--debug")
    assert all(text in table for text in ("49.9", "confidence", "[bold]one", "Reliable"))
    assert "\x1b[2J" not in table


def test_a_batch_shows_progress_to_a_person(cli, saved, tmp_path):
    (tmp_path / "batch").write_text((json.dumps({"url": URL, "html_file": str(saved)}) + "\n") * 3)
    assert "/3" in on_a_terminal(cli, "read", "--batch", tmp_path / "batch", stream="stderr")


def test_a_private_address_is_refused_by_default(tmp_path, site):
    done = System(tmp_path, allow_networks=None).run("read", site.url)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"], site.visits) == (1, "private_address", [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shop.example"], "url: give a full address"),
        ([URL, "--html", "missing.html"], "html_file"),
        ([URL, "--field", "size:inches"], "fields.size.type"),
        ([URL, "--example", "price"], "NAME=VALUE"),
        (["--batch", "missing.jsonl"], "--batch"),
    ],
)
def test_bad_input_exits_with_two_and_names_the_cause(cli, arguments, cause):
    done = cli.run("read", *arguments)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_bad_line_gets_a_failed_envelope_and_the_rest_go_on(cli, saved):
    good = json.dumps({"url": URL, "html_file": str(saved), "kind": "Product"})
    lines = [
        "\ufeff" + good,
        "{",
        "",
        "[]",
        '{"url": 1}',
        "x" * 200_000,
        json.dumps({"url": URL, "html_file": "."}),
        good,
    ]
    done = cli.run("read", "--batch", "-", stdin="\r\n".join(lines))
    envelopes = [json.loads(line) for line in done.stdout.splitlines()]
    assert [envelope["success"] for envelope in envelopes] == [True, False, False, False, False, False, True]
    assert [envelope["error"]["message"][:7] for envelope in envelopes[1:-1]] == [f"line {n}:" for n in (2, 4, 5, 6, 7)]
    assert done.returncode == 1


@pytest.mark.parametrize("reading", [False, True])
def test_help_and_reading_a_file_load_no_broker_browser_or_model_client(cli, saved, reading):
    arguments = ["read", URL, "--html", str(saved)] if reading else ["--help"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], env=cli.env, capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert (done.returncode, "pagewarden_cli" in loaded) == (0, True)
    assert not loaded & {"nats", "faststream", "playwright", "openai", "motor", "pymongo", "apprise"}


def test_a_page_over_tls_is_read_only_with_a_certificate_that_is_trusted(cli, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Site(tls=context) as site:
        site.pages["/kettle"] = product(49.9, extra=f"<!-- {'x' * 2_000_000} -->")
        assert "certificate" in json.loads(cli.run("read", f"{site.url}/kettle").stdout)["error"]["message"]
        cli.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        assert cli.json("read", f"{site.url}/kettle")["product"]["price"] == 49.9
