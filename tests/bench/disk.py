"""What ibmond writes to state.db."""

from statistics import median

from bench import meter, outage, score
from bench.rig import Daemon, Rig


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
    with outage.daemon(rig) as daemon:
        calm = _bytes_for_each_event(rig, daemon)
        outage.add_errors_to_every_link(rig)
        daemon.wait_log("event=link_errors ", count=len(rig.fabric.topology.links))
        outage.next_sweep(daemon)
        standing = _bytes_for_each_event(rig, daemon)
    score.figure("calm", [calm / 1024], "KiB")
    score.figure(f"with {len(rig.fabric.topology.links):,} alarms", [standing / 1024], "KiB")
    score.at_most("with alarms / calm", [standing / calm], 1.5)
    return standing
