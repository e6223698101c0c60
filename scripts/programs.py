"""Provides the programs that Pagewarden and its tests run, as small scripts in .tools/bin.

Usage: programs.py NAME...

One that is on PATH is left alone. The others come from Debian's or Ubuntu's packages, from Homebrew, or from
conda-forge. Only Chromium needs root.
"""

import asyncio
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

BIN = Path(__file__).resolve().parent.parent / ".tools" / "bin"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pagewarden-programs"


class UnobtainableError(Exception):
    """This source does not have the program, or cannot be used on this machine."""


def run(*command: str, cwd: Path | None = None) -> None:
    try:
        subprocess.run(command, check=True, cwd=cwd, stdout=sys.stderr, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError) as error:
        raise UnobtainableError(str(error)) from error


@cache
def private_apt() -> tuple[str, ...]:
    """apt-get with package lists of its own, which it can update without root."""
    lists = CACHE / "apt"
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    options = (f"Dir::State::Lists={lists}", f"Dir::Cache={lists}", "APT::Sandbox::User=root")
    command = ("apt-get", "-qq", *(word for option in options for word in ("-o", option)))
    run(*command, "update")
    return command


def from_deb(package: str, path: str) -> list[str]:
    """Unpacks a package that needs no others."""
    folder = CACHE / package
    if not (folder / path).exists():
        folder.mkdir(parents=True, exist_ok=True)
        run(*private_apt(), "download", package, cwd=folder)
        for archive in folder.glob("*.deb"):
            run("dpkg", "-x", str(archive), str(folder))
            archive.unlink()
    if not (folder / path).exists():
        raise UnobtainableError(f"the package {package} does not hold {path}")
    return [str(folder / path)]


def from_apt(package: str, *, if_offered: str) -> list[str]:
    as_root = () if os.geteuid() == 0 else ("sudo",)
    run(*as_root, "apt-get", "-qq", "update")
    run(*as_root, "apt-get", "-qq", "-y", "install", package)
    with suppress(UnobtainableError):
        run(*as_root, "apt-get", "-qq", "-y", "install", if_offered)
    return [installed(package)]


def from_brew(formula: str) -> list[str]:
    run("brew", "install", formula)
    return [installed(formula)]


def installed(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise UnobtainableError(f"{name} is not on PATH after its installation")


def from_playwright() -> list[str]:
    from playwright.sync_api import sync_playwright

    run(sys.executable, "-m", "playwright", "install", "chromium")
    with sync_playwright() as playwright:
        return [playwright.chromium.executable_path]


def from_conda(spec: str, program: str) -> list[str]:
    return [str(conda_prefix([spec], emulated=False) / "bin" / program)]


def from_conda_emulated(spec: str, program: str) -> list[str]:
    """The x86-64 build, for a processor that has none of its own."""
    if platform.system() != "Linux" or platform.machine() == "x86_64":
        raise UnobtainableError("there is nothing to emulate")
    prefix = conda_prefix([spec, "sysroot_linux-64=2.28"], emulated=True)
    qemu = shutil.which("qemu-x86_64") or from_deb("qemu-user-static", "usr/bin/qemu-x86_64-static")[0]
    return [qemu, "-cpu", "max", "-L", str(prefix / "x86_64-conda-linux-gnu/sysroot"), str(prefix / "bin" / program)]


def conda_prefix(specs: list[str], *, emulated: bool) -> Path:
    import rattler

    prefix = CACHE / f"{specs[0].replace('=', '-')}{'-x86-64' if emulated else ''}"
    target = "linux-64" if emulated else rattler.Platform.current()

    async def install() -> None:
        system = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, platforms=[target, "noarch"], virtual_packages=system)
        await rattler.install(records, prefix, platform=rattler.Platform(str(target)), show_progress=False)

    if not (prefix / "complete").exists():
        try:
            asyncio.run(install())
        except Exception as error:  # rattler's errors have no common base
            raise UnobtainableError(str(error).strip()) from error
        (prefix / "complete").touch()
    return prefix


def conda(spec: str, program: str) -> list[Callable[[], list[str]]]:
    return [partial(from_conda, spec, program), partial(from_conda_emulated, spec, program)]


SOURCES: dict[str, list[Callable[[], list[str]]]] = {
    "nats-server": [
        partial(from_deb, "nats-server", "usr/sbin/nats-server"),
        partial(from_brew, "nats-server"),
        *conda("nats-server", "nats-server"),
    ],
    "mongod": conda("mongodb=8.0", "mongod"),
    "chromium": [partial(from_apt, "chromium", if_offered="chromium-headless-shell"), from_playwright],
    "helm": conda("kubernetes-helm", "helm"),
    "prometheus": [partial(from_deb, "prometheus", "usr/bin/prometheus"), *conda("prometheus", "prometheus")],
    "promtool": [
        partial(from_deb, "prometheus", "usr/bin/promtool"),
        partial(from_deb, "promtool", "usr/bin/promtool"),  # a package of its own from Debian 13 on
        *conda("prometheus", "promtool"),
    ],
    "etcd": [partial(from_deb, "etcd-server", "usr/bin/etcd"), *conda("etcd", "etcd")],
    "kube-apiserver": conda("kubernetes-server", "kube-apiserver"),
    "docker-compose": conda("docker-compose", "docker-compose"),
}


def provide(name: str) -> None:
    causes = []
    for source in SOURCES[name]:
        try:
            command = source()
        except UnobtainableError as error:
            causes.append(f"  {error}")
            continue
        BIN.mkdir(parents=True, exist_ok=True)
        (BIN / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (BIN / name).chmod(0o755)
        return
    sys.exit("\n".join([f"Cannot get {name}. Install it, and put it on PATH. These ways failed:", *causes]))


if __name__ == "__main__":
    for wanted in sys.argv[1:]:
        if not shutil.which(wanted) and not (BIN / wanted).exists():
            print(f"Getting {wanted}", file=sys.stderr)
            provide(wanted)
    os._exit(0)  # rattler's threads can abort the interpreter as it shuts down
