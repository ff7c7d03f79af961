"""Real `ingot serve` processes for the tests."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import ingot

ROOT = Path(__file__).parents[3]


class Server:
    def __init__(self, binary: str, home: Path, *flags: str | Path) -> None:
        self._command = [binary, "serve", "--data", home / "data", *flags]
        self._log = home / "log"
        self.address = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*self._command, "--listen", self.address], stderr=log)
        deadline = time.monotonic() + 60
        while not (ready := re.search(r"msg=serving address=(\S+)\s", self._log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self._log.read_text()
            time.sleep(0.01)
        self.address = ready[1]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.kill()
        self.start()


@pytest.fixture(scope="session")
def binary(tmp_path_factory: pytest.TempPathFactory) -> str:
    if given := os.environ.get("INGOT_BINARY"):
        return given
    built = tmp_path_factory.mktemp("bin") / "ingot"
    subprocess.run(["go", "build", "-o", built, "./cmd/ingot"], cwd=ROOT, check=True)
    return str(built)


@pytest.fixture
def serve(binary: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Server]]:
    servers: list[Server] = []

    def start(*flags: str | Path) -> Server:
        servers.append(Server(binary, tmp_path_factory.mktemp("server"), *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def server(serve: Callable[..., Server]) -> Server:
    return serve()


@pytest.fixture
def client(server: Server) -> Iterator[ingot.Client]:
    with ingot.Client(server.address) as connected:
        yield connected
