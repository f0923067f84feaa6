"""What ibmond writes to state.db."""

import random
import resource
from contextlib import ExitStack
from statistics import median

from bench import meter, outage, score
from bench.rig import Daemon, Rig

SWEEPS_PER_DAY, TRAFFIC_SAVES_PER_DAY = 8640, 48
ONLY_STATE = {"history": {"enabled": False}}


def _bytes_for_each_event(rig: Rig, daemon: Daemon) -> float:
    link = rig.fabric.topology.links[-1]
    written = []
    for rate in ("1xEDR", str(link.rate)) * 2:
        before = meter.bytes_written(daemon.process)
        rig.fabric.set_rate(link.a, link.a_port, rate)
        outage.next_sweep(daemon)
        outage.next_sweep(daemon)
        written.append(meter.bytes_written(daemon.process) - before)
    assert all(written), "an event wrote nothing; is the scratch folder on a disk?"
    return median(written)


def one_event(rig: Rig) -> float:
    """What one more event writes, with no alarm standing and with one for each link"""
    with outage.daemon(rig, ONLY_STATE) as daemon:
        calm = _bytes_for_each_event(rig, daemon)
        outage.add_errors_to_every_link(rig)
        daemon.wait_log("event=link_errors ", count=len(rig.fabric.topology.links))
        outage.next_sweep(daemon)
        standing = _bytes_for_each_event(rig, daemon)
    score.figure("calm", [calm / 1024], "KiB")
    score.figure(f"with {len(rig.fabric.topology.links):,} alarms", [standing / 1024], "KiB")
    score.at_most("with alarms / calm", [standing / calm], 1.5)
    return standing


def _bytes_of_children() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock * 512


def steady(rig: Rig) -> float:
    """What a day writes to state.db, with traffic on all ports and relay errors on one in twenty"""
    fabric, ends = rig.fabric, outage.link_ends(rig)
    # The sweeps of half an hour, which ends with a save of all totals; fewer on a large fabric.
    sweeps = SWEEPS_PER_DAY // TRAFFIC_SAVES_PER_DAY * 8192 // max(rig.ports, 8192)
    rates = [(end, counter, 10**8) for end in ends for counter in (
        "PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts")]
    with ExitStack() as cleanup:
        for end, counter, _ in rates:
            fabric.set_counter(*end, counter, 2**44)
        rates += [(end, "PortRcvSwitchRelayErrors", 50)
                  for end in random.Random(1).sample(ends, len(ends) // 20)]
        for end, counter, rate in rates:
            fabric.set_counter_rate(*end, counter, rate)
            cleanup.callback(fabric.set_counter_rate, *end, counter, 0)
        fabric.remember_routes(True)
        cleanup.callback(fabric.remember_routes, False)
        with outage.daemon(rig, ONLY_STATE, interval="100ms") as daemon:
            first = daemon.sweeps()
            start = meter.bytes_written(daemon.process)
            daemon.wait_sweeps(first + sweeps)
            end_of_sweeps = meter.bytes_written(daemon.process)
            each_sweep = (end_of_sweeps - start) / (daemon.sweeps() - first)
            others = _bytes_of_children()
        # A stop saves all totals, and SQLite then copies its log into the file.
        save = _bytes_of_children() - others - end_of_sweeps
    day = SWEEPS_PER_DAY * each_sweep + TRAFFIC_SAVES_PER_DAY * save
    score.figure("each sweep", [each_sweep / 1024], "KiB")
    score.figure("a save of all totals", [save / 2**20], "MiB")
    score.at_most("GiB a day", [day / 2**30], max(1, rig.ports // 8192))
    return day
