"""`make demo`, as a new user runs it."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import paths
from lab.clients import netsnmp_env
from lab.demo.__main__ import IF_HC_IN_OCTETS, IF_OPER_STATUS, PORT
from lab.demo.site import Site
from lab.formats.db_csv import DbCsv
from lab.process import run
from lab.topology import small_fabric
from lab.wait import until


class RunningDemo:
    def __init__(self, scratch: Path, temporary: Path, *arguments: str) -> None:
        self.temporary = temporary
        self._scratch = scratch
        with (scratch / "output").open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "lab.demo", *arguments], bufsize=0,
                stdin=subprocess.PIPE, stdout=output, stderr=output,
                env={**os.environ, "PYTHONPATH": str(paths.ROOT / "tests"),
                     "TMPDIR": str(self.temporary)})

    def output(self) -> str:
        return (self._scratch / "output").read_text()

    def wait_ready(self) -> None:
        until(lambda: "Ctrl-C" in self.output() or self.process.poll() is not None, "the demo")
        assert self.process.poll() is None, self.output()

    def commands(self) -> list[str]:
        return re.findall(r"^(?:snmp\w+|curl) .*", self.output(), re.MULTILINE)

    def paste(self, command: str) -> str:
        result = run(["sh", "-c", command], netsnmp_env(self._scratch))
        assert result.stderr == ""
        return result.stdout

    def ask(self, ending: str) -> str:
        [command] = [command for command in self.commands() if command.endswith(ending)]
        return self.paste(command)

    def press_enter(self, key: str = "") -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{key}\n".encode())

    def children(self) -> list[str]:
        pid = self.process.pid
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


@pytest.fixture
def temporary() -> Iterator[Path]:
    # tmp_path holds the test's name, which can push a socket's path past its limit of 107 bytes.
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def demo(tmp_path: Path, temporary: Path) -> Iterator[RunningDemo]:
    running = RunningDemo(tmp_path, temporary)
    with running.process:
        try:
            running.wait_ready()
            yield running
        finally:
            running.process.terminate()


def test_the_printed_lines_work(demo: RunningDemo) -> None:
    assert "SIMULATED" in demo.output()
    assert {command.split()[0] for command in demo.commands()} == {
        "snmpwalk", "snmpbulkwalk", "curl"}
    for command in demo.commands():
        answer = demo.paste(command)
        if "/metrics" in command:
            assert "\nibmond_port_receive_bytes_total{" in answer
        elif command.startswith("curl"):
            assert command.endswith(json.loads(answer)["@odata.id"])
        else:
            assert answer.startswith(f".{command.split()[-1]}.") and "No Such" not in answer


@pytest.mark.full
def test_the_status_page_takes_the_printed_login(demo: RunningDemo) -> None:
    printed = re.search(r"page is at (\S+)\nLog in as (\w+) with the password (\w+)\n",
                        demo.output())
    assert printed
    url, user, password = printed.groups()
    curl = next(line for line in demo.commands() if line.startswith("curl")).split(" -u ")[0]
    assert "<title>ibmond</title>" in demo.paste(f"{curl} {url}")
    summary = json.loads(demo.paste(f"{curl} -u {user}:{password} {url}status/summary"))
    assert summary["user"] == user


@pytest.mark.full
def test_the_director_and_the_cables_show(demo: RunningDemo) -> None:
    def count(path: str, key: str) -> int:
        return len(json.loads(demo.ask(path)).get(key, []))

    until(lambda: count("/Power", "PowerSupplies") == 6, "the director's supplies")
    until(lambda: count("/Thermal", "Fans") == 12, "the director's fans")
    until(lambda: count("/Cables", "Members") == len(Site().cables), "every cable")


def test_the_faults_show_and_their_keys_mend_them(demo: RunningDemo) -> None:
    lines = re.findall(r"^\S+/ibmonctl .*", demo.output(), re.MULTILINE)
    ctl = lines[0].removesuffix(" status")

    def kinds() -> set[str]:
        return {alarm["alarm"] for alarm in json.loads(demo.paste(f"{ctl} alarms --json"))}

    expected = {"signal_weak", "congestion", "ports_missing", "redundancy_lost"}
    until(lambda: expected <= kinds(), "the faults")
    results = [run(["sh", "-c", line], check=False) for line in lines]
    assert [each.returncode for each in results] == [0, 0, 0, 0, 1, 0]
    assert "(lane 3)" in results[1].stdout and "SlowReceiver" in results[3].stdout
    steps = json.loads(demo.paste(f"{ctl} history edge2 --port 7 --since 1h --step 1m --json"))
    assert len(steps) > 20
    for key in "1234":
        demo.press_enter(key)
    until(lambda: kinds() == {"cable_over_budget"}, "the faults to end")


@pytest.mark.full
def test_traffic_moves(demo: RunningDemo) -> None:
    first = demo.ask(IF_HC_IN_OCTETS)
    assert "Counter64" in first
    until(lambda: demo.ask(IF_HC_IN_OCTETS) != first, "the counters to move")


@pytest.mark.full
def test_enter_pulls_and_replugs_a_cable(demo: RunningDemo) -> None:
    for status in (2, 1):
        demo.press_enter()
        until(lambda: f"{IF_OPER_STATUS}.{PORT} = INTEGER: {status}\n" in demo.ask(IF_OPER_STATUS),
              f"ifOperStatus to be {status}")
        until(lambda: re.search(r"^  \| .*\bcn02\b", demo.output(), re.MULTILINE), "ibmond's log")


@pytest.mark.parametrize("how", [signal.SIGINT, *(
    pytest.param(each, marks=pytest.mark.full) for each in (signal.SIGTERM, signal.SIGHUP))])
def test_it_leaves_nothing_behind(demo: RunningDemo, how: signal.Signals) -> None:
    children = demo.children()
    assert len(children) == 4 and list(demo.temporary.iterdir())
    demo.process.send_signal(how)
    assert demo.process.wait(60) == 0, demo.output()
    assert [pid for pid in children if Path(f"/proc/{pid}").exists()] == []
    assert list(demo.temporary.iterdir()) == []


def test_a_dump_is_served_and_its_lines_work(tmp_path: Path, temporary: Path) -> None:
    topology = small_fabric()
    dump = DbCsv(topology, 1_750_000_000)
    dump.row("PM_INFO", topology["leaf1"], 1)["SymbolErrorCounter"] = 30
    folder = dump.write(tmp_path / "a #1 folder" / "ibdiagnet2.db_csv").parent
    demo = RunningDemo(tmp_path, temporary, str(folder))
    with demo.process:
        try:
            demo.wait_ready()
            assert "port 1: SymbolErrors 30\n" in demo.output() and "SIMULATED" not in demo.output()
            assert "The status page is at https://127.0.0.1:" in demo.output()
            for command in demo.commands():
                answer = demo.paste(command)
                assert answer and not re.search(r'No Such|"error"', answer), command
            assert "\nibmond_source_dump_age_seconds{" in demo.ask("^ibmond_source_")
            lines = re.findall(r"^\S+/ibmonctl .*", demo.output(), re.MULTILINE)
            assert len(lines) == 4 and all(run(["sh", "-c", line]).stdout for line in lines)
        finally:
            demo.process.terminate()
    assert demo.process.returncode == 0 and list(temporary.iterdir()) == []


def test_a_folder_without_a_dump_is_named(tmp_path: Path, temporary: Path) -> None:
    demo = RunningDemo(tmp_path, temporary, str(tmp_path))
    with demo.process:
        assert demo.process.wait(60) == 1
    assert re.fullmatch(rf"demo: .*{tmp_path}/ibdiagnet2.db_csv: No such file.*\n", demo.output())
