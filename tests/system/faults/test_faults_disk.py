"""The disk under state_dir is full for a while, or stalls."""

import resource
import socket
import sqlite3
from contextlib import closing

import pytest

from lab.disk import Disk
from lab.fleet import Fleet
from lab.wait import TIMEOUT
from support.alarms import entries
from support.redfish import EVENTS, act, oem

MANAGER = "/redfish/v1/Managers/ibmond"


def event_log(ibmond):
    return [(int(entry["Id"]), oem(entry)["Event"]) for entry in entries(ibmond.redfish, EVENTS)]


def flap(fleet, fabric, host):
    count = fleet.event_names().count("link_up") + 1
    fabric.unlink(host)
    fleet.wait_event("link_down", count)
    fabric.relink(host)
    fleet.wait_event("link_up", count)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_the_log_is_whole_after_a_time_without_space(end, start_fabric, start_ibmond):
    fabric = start_fabric(record=False)  # the file size limit would also stop the recording
    fleet = Fleet(ibmond := start_ibmond(fabric))
    flap(fleet, fabric, "cn02")
    limits = resource.prlimit(ibmond.pid, resource.RLIMIT_FSIZE)
    size = (ibmond.state_dir / "state.db-wal").stat().st_size
    resource.prlimit(ibmond.pid, resource.RLIMIT_FSIZE, (size, limits[1]))
    flap(fleet, fabric, "cn03")
    flap(fleet, fabric, "cn04")
    assert "state.db: disk I/O error" in fleet.wait_event("state_unsaved")["msg"]
    resource.prlimit(ibmond.pid, resource.RLIMIT_FSIZE, limits)
    fleet.wait_event("state_saved")
    before = event_log(ibmond)
    assert [sequence for sequence, _ in before] == list(range(1, 9))

    getattr(ibmond, end)()
    ibmond.start()
    assert event_log(ibmond) == before


def test_a_gap_in_the_saved_log_costs_no_other_event(fabric, start_ibmond):
    """Release 0.1.0 left such gaps."""
    fleet = Fleet(ibmond := start_ibmond(fabric))
    flap(fleet, fabric, "cn02")
    flap(fleet, fabric, "cn03")
    ibmond.stop()
    with closing(sqlite3.connect(ibmond.state_dir / "state.db")) as db, db:
        db.execute("DELETE FROM events WHERE sequence IN (2, 3)")
    ibmond.start()
    assert event_log(ibmond) == [(1, "link_down"), (4, "link_up")]
    assert ibmond.redfish.get(EVENTS)["Members@odata.count"] == 2


def start_with_disk(fabric, make_ibmond, cleanup):
    disk = Disk(ibmond := make_ibmond(fabric))
    cleanup.callback(disk.release)
    return ibmond, disk, Fleet(ibmond)


def test_monitoring_goes_on_while_the_disk_is_stalled(fabric, make_ibmond, cleanup):
    ibmond, disk, fleet = start_with_disk(fabric, make_ibmond, cleanup)
    systemd = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(str(ibmond.scratch / "notify"))
    ibmond.variables.update(NOTIFY_SOCKET=systemd.getsockname(), WATCHDOG_USEC="2000000")
    ibmond.start()

    disk.stall()
    fabric.unlink("cn02")
    fleet.wait_event("link_down")
    assert "has not finished a write" in fleet.wait_event("state_unsaved")["msg"]
    fabric.unlink("cn03")
    fleet.wait_event("link_down", 2)
    fabric.set_counter("leaf1", 1, "PortRcvSwitchRelayErrors", 9)
    fleet.wait_counter(fabric["leaf1"], 1, "RXSwitchRelayErrors", 9)
    fabric.set_counter("leaf1", 1, "PortRcvSwitchRelayErrors", 2)
    fleet.wait_counter(fabric["leaf1"], 1, "RXSwitchRelayErrors", 11)
    assert act(ibmond.redfish, "Silence", {"Devices": "cn04", "Duration": "PT1H"}).status == 200

    systemd.setblocking(False)
    with pytest.raises(BlockingIOError):
        while True:
            systemd.recv(999)
    systemd.settimeout(TIMEOUT)
    assert systemd.recv(999) == b"WATCHDOG=1"

    disk.release()
    fleet.wait_event("state_saved")
    before = event_log(ibmond)
    ibmond.kill()
    ibmond.start()
    assert event_log(ibmond)[:len(before)] == before
    assert len(oem(ibmond.redfish.get(MANAGER))["Silences"]) == 1
    fleet.wait_counter(fabric["leaf1"], 1, "RXSwitchRelayErrors", 11)
    fleet.wait_sweeps(3)
    assert [name for _, name in event_log(ibmond)].count("link_down") == 2


def test_the_reported_sweep_time_includes_saving(fabric, make_ibmond, cleanup):
    """A sweep waits 1.5 s for a stalled disk, and reads this fabric in a few milliseconds."""
    ibmond, disk, _ = start_with_disk(fabric, make_ibmond, cleanup)
    ibmond.configure({"agent": {"log_level": "debug"}})
    ibmond.start()
    disk.stall()
    fabric.unlink("cn02")
    ibmond.wait_log(r" sweep_ms=\d{4,} ")


@pytest.mark.full
def test_a_stalled_disk_holds_up_neither_a_reload_nor_a_stop(fabric, make_ibmond, cleanup):
    ibmond, disk, fleet = start_with_disk(fabric, make_ibmond, cleanup)
    ibmond.configure({"host": {"enabled": False}})
    ibmond.start()
    disk.stall()
    fabric.unlink("cn02")
    fleet.wait_event("state_unsaved")
    ibmond.reload({"host": {"enabled": True}})
    ibmond.wait_log("cannot restore host from .* has not finished a write")
    ibmond.wait_log("reloaded")
    ibmond.stop()
    assert "totals may be set back at the next start" in ibmond.log()
