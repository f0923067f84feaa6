"""Loading what ibdiagnet wrote."""

import time
from pathlib import Path

from bench import meter, score
from bench.rig import PATIENCE, Rig, three_levels
from lab.daemon import Ibmond
from lab.fleet import Fleet
from lab.formats.db_csv import DbCsv
from lab.topology import Topology

REAL_BYTES_PER_PORT = 1800
ROUNDS = 3


def _write(topology: Topology, path: Path) -> Path:
    """As large as a real file, through columns and a section that ibmond does not read."""
    dump = DbCsv(topology, time.time())
    unread = {f"Unread{number}": "0x0000" for number in range(36)}
    dump.sections["PM_DELTA"] = [{"Unread": "0," * 400}] * len(dump.sections["PM_INFO"])
    for row in dump.sections["PORTS"] + dump.sections["PM_INFO"]:
        row.update(unread)
    for node in topology.nodes:
        dump.add("TEMP_SENSING", node, CurrentTemperature=50)
        dump.add("NODES_INFO", node, FWInfo_PSID="MT_1", FWInfo_Extended_Major=28,
                 FWInfo_Extended_Minor=1, FWInfo_Extended_SubMinor=2, HWInfo_UpTime=1000)
    text = dump.text()
    spare = REAL_BYTES_PER_PORT * 2 * len(topology.links) - len(text)
    path.write_text(text + f"#{'.' * 98}\n" * (spare // 100))
    return path


def _load(path: Path, links: int, scratch: Path) -> tuple[float, float, float]:
    """Seconds from start to ready, with an empty state folder; CPU seconds; MiB at the peak."""
    daemon = Ibmond(scratch, None, {"host": None, "fabric": {"enabled": True, "ibdiagnet": path,
                                                             "interval": "1h"}})
    start = time.monotonic()
    try:
        daemon.start()
        seconds = time.monotonic() - start
        daemon.wait_log("took the run", PATIENCE)
        assert Fleet(daemon).source("links") == links
        return seconds, meter.cpu_seconds(daemon.process), meter.mebibytes(daemon.process, "VmHWM")
    finally:
        daemon.stop()


def _large() -> Topology:
    topology = three_levels()
    while 2 * len(topology.links) < 100_000:
        switch = topology.switch(f"extra{len(topology.links)}", 64)
        for port in range(1, 65):
            topology.link(switch, port, topology.host(f"x{len(topology.links)} mlx5_0"), 1)
    return topology


def load(rig: Rig) -> None:
    """From start to ready with a db_csv of 100,000 ports, against one of 8,192"""
    each = []
    for topology in (rig.fabric.topology, _large()):
        ports = 2 * len(topology.links)
        path = _write(topology, rig.new_path("db_csv"))
        seconds, cpu, peak = zip(*(_load(path, ports // 2, rig.new_path("ibmond"))
                                   for _ in range(ROUNDS)))
        size = f"{ports:,} ports, {path.stat().st_size >> 20} MiB"
        path.unlink()
        score.figure(f"{size}: time", seconds, "s")
        score.figure(f"{size}: CPU", cpu, "s")
        score.figure(f"{size}: memory at the peak", peak, "MiB")
        each.append([[value / ports for value in values] for values in (cpu, peak)])
    score.at_most("seconds for 100,000 ports", seconds, 10)
    for what, small, large in zip(("CPU", "memory"), *each):
        score.at_most(f"{what} for each port, large / small", score.ratios(large, small), 1.3)
