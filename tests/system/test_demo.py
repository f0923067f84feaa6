"""`make demo` as a newcomer meets it."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import paths
from lab.clients import netsnmp_env
from lab.demo import IF_HC_IN_OCTETS, IF_OPER_STATUS, PORT
from lab.process import run
from lab.wait import until


class RunningDemo:
    def __init__(self, scratch: Path) -> None:
        self.temporary = scratch / "tmp"
        self.temporary.mkdir()
        self._scratch = scratch
        with (scratch / "output").open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "lab.demo"], bufsize=0,
                stdin=subprocess.PIPE, stdout=output, stderr=output,
                env={**os.environ, "PYTHONPATH": str(paths.ROOT / "tests"),
                     "TMPDIR": str(self.temporary)})

    def output(self) -> str:
        return (self._scratch / "output").read_text()

    def wait_ready(self) -> None:
        until(lambda: "Ctrl-C" in self.output() or self.process.poll() is not None, "the demo")
        assert self.process.poll() is None, self.output()

    def commands(self) -> list[str]:
        return re.findall(r"^(?:snmpwalk|curl) .*", self.output(), re.MULTILINE)

    def paste(self, command: str) -> str:
        result = run(["sh", "-c", command], netsnmp_env(self._scratch))
        assert result.stderr == ""
        return result.stdout

    def walk(self, oid: str) -> str:
        [command] = [command for command in self.commands() if command.endswith(oid)]
        return self.paste(command)

    def press_enter(self) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"\n")

    def children(self) -> list[str]:
        pid = self.process.pid
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


@pytest.fixture
def demo(tmp_path: Path) -> Iterator[RunningDemo]:
    running = RunningDemo(tmp_path)
    with running.process:
        try:
            running.wait_ready()
            yield running
        finally:
            running.process.terminate()


def test_the_printed_lines_work(demo: RunningDemo) -> None:
    assert "SIMULATED" in demo.output()
    assert {command.split()[0] for command in demo.commands()} == {"snmpwalk", "curl"}
    for command in demo.commands():
        answer = demo.paste(command)
        if command.startswith("curl"):
            assert command.endswith(json.loads(answer)["@odata.id"])
        else:
            assert answer.startswith(f".{command.split()[-1]}.") and "No Such" not in answer


def test_traffic_moves(demo: RunningDemo) -> None:
    first = demo.walk(IF_HC_IN_OCTETS)
    assert "Counter64" in first
    until(lambda: demo.walk(IF_HC_IN_OCTETS) != first, "the counters to move")


def test_enter_pulls_and_replugs_a_cable(demo: RunningDemo) -> None:
    for status in (2, 1):
        demo.press_enter()
        until(lambda: f"{IF_OPER_STATUS}.{PORT} = INTEGER: {status}\n" in demo.walk(IF_OPER_STATUS),
              f"ifOperStatus to be {status}")
    until(lambda: re.search(r"^  \| .*\bcn02\b", demo.output(), re.MULTILINE), "ibmond's log")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_leaves_nothing_behind(demo: RunningDemo, how: signal.Signals) -> None:
    children = demo.children()
    assert len(children) == 3 and list(demo.temporary.iterdir())
    demo.process.send_signal(how)
    assert demo.process.wait(60) == 0, demo.output()
    assert [pid for pid in children if Path(f"/proc/{pid}").exists()] == []
    assert list(demo.temporary.iterdir()) == []
