"""Today's daemon on a copy of the state.db that each release wrote. See docs/dev/releases.md."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from lab import paths
from lab.clocks import Clocks
from lab.events import Receiver, make_certificate
from lab.fleet import Fleet
from lab.traps import Snmptrapd
from lab.wait import until
from release import RELEASES, state
from support.redfish import act, oem

HOUR = 3600
DAY = 24 * HOUR


class Upgrade:
    """The recorded site as the release left it, and a daemon that has not started yet.

    The daemon's date is an hour after the file was written, whatever the machine's date is.
    """

    def __init__(self, folder, fabric, ibmond, cleanup):
        self.fabric, self.ibmond, self.fleet = fabric, ibmond, Fleet(ibmond)
        self.record = json.loads((folder / "state.json").read_text())
        state.fit_out(fabric, ibmond)
        state.set_counters(fabric, ibmond, cleared=True)
        state.remove_accepted_host(fabric)
        state.damage(fabric)

        self.clocks = Clocks(ibmond)
        self.clocks.step(self.record["written_at"] + HOUR - int(time.time()))
        # A certificate from the daemon would be valid at its shifted date, but not at the client's.
        certificate = make_certificate(ibmond.scratch / "certificate")
        ibmond.configure({"redfish": {"certificate": certificate,
                                      "private_key": f"{certificate}.key"}})

        shutil.copyfile(folder / "state.db", ibmond.state_dir / "state.db")
        self.receivers = {}
        for uri, subscription in self.record["subscriptions"].items():
            receiver = self.receivers[uri] = Receiver()
            cleanup.callback(receiver.stop)
            self._redirect(subscription, receiver.url)

    def _redirect(self, subscription, url):
        """The only change to the copy: the recorded port may be another program's by now."""
        with closing(sqlite3.connect(self.ibmond.state_dir / "state.db")) as db, db:
            changed = db.execute(
                "UPDATE subscriptions SET subscription = replace(subscription, :old, :new) "
                "WHERE instr(subscription, :old)", {"old": subscription["Destination"], "new": url})
            assert changed.rowcount == 1
        subscription["Destination"] = url

    def start(self):
        self.ibmond.start()
        self.fleet.wait_sweeps(3)

    def check_everything_is_served(self):
        redfish = self.ibmond.redfish
        seen = state.observe(self.fabric, redfish)
        # Times are served in whole seconds, after a conversion to the daemon's clock and back.
        assert seen.pop("times") == pytest.approx(self.record["times"], abs=1, rel=0)
        assert seen == {name: self.record[name] for name in seen}
        until(lambda: state.served_totals(self.fabric, redfish) == self.record["totals"],
              f"the totals {self.record['totals']}")
        assert self.fleet.events() == []


@pytest.fixture(params=RELEASES)
def upgrade(request, start_fabric, make_ibmond, cleanup):
    fabric = start_fabric(state.topology(), record=False)
    return Upgrade(paths.ROOT / "tests/release" / request.param, fabric,
                   make_ibmond(fabric, state.CONFIG), cleanup)


def test_the_file_opens_whole_and_totals_go_on(upgrade):
    fabric, ibmond = upgrade.fabric, upgrade.ibmond
    upgrade.start()
    upgrade.check_everything_is_served()
    # The second start reads the file as today's daemon has rewritten it.
    ibmond.kill()
    upgrade.start()
    upgrade.check_everything_is_served()

    state.set_counters(fabric, ibmond, cleared=True, plus=7)
    totals = {name: total + 7 for name, total in upgrade.record["totals"].items()}
    until(lambda: state.served_totals(fabric, ibmond.redfish) == totals, f"the totals {totals}")


def test_the_file_opens_whole_on_a_disk_too_full_to_migrate_it(upgrade):
    ibmond = upgrade.ibmond
    ibmond.launcher = ["prlimit", "--fsize=8192"]
    upgrade.start()
    upgrade.fleet.wait_event("state_unsaved")
    until(lambda: state.served_totals(upgrade.fabric, ibmond.redfish) == upgrade.record["totals"],
          f"the totals {upgrade.record['totals']}")
    assert upgrade.fleet.event_names() == ["state_unsaved"]


def test_receivers_get_new_events_and_no_old_ones(upgrade, new_dir, cleanup):
    fabric, ibmond, record = upgrade.fabric, upgrade.ibmond, upgrade.record
    trapd = cleanup.enter_context(Snmptrapd(new_dir("trapd")))
    ibmond.configure(trapd.section(inform=True))
    upgrade.start()
    for uri, subscription in record["subscriptions"].items():
        if subscription["State"] == "Disabled":
            resume = f"{uri}/Actions/EventDestination.ResumeSubscription"
            assert ibmond.redfish.request("POST", resume, body="{}").status == 204

    # Each receiver gets events in order, so an old one would come before this one.
    fabric.set_rate(*state.SLOW_PORT, "4xEDR")
    alarm_id, = (key for key, each in record["alarms"].items() if each["Event"] == "link_degraded")
    sequence = str(max(map(int, record["events"])) + 1)
    upgrade.fleet.wait_event("link_restored")
    logged = upgrade.fleet.events()[0]
    assert (logged["event"], logged["id"]) == ("link_restored", alarm_id)
    trap = until(trapd.events, "a notification")[0]
    assert (trap["sequence"], trap["id"]) == (sequence, alarm_id)
    for uri, receiver in upgrade.receivers.items():
        pushed = receiver.wait_records()[0]
        assert (pushed["EventId"], oem(pushed)["AlarmId"]) == (sequence, alarm_id)
        post = receiver.posts[0]
        assert post.event["Context"] == record["subscriptions"][uri]["Context"]
        assert {name: post.headers[name] for name in state.HEADERS} == state.HEADERS

    silence, = record["silences"]
    assert act(ibmond.redfish, "Unsilence", {"Id": silence}).status == 204
    assert upgrade.fleet.wait_event("link_down")["peer_name"] == state.SILENCED_HOST


def test_a_lost_device_is_forgotten_counting_from_when_it_was_lost(upgrade):
    """No output has the time of the loss, but forget_after counts from it."""
    lost = upgrade.fabric[state.LOST_SWITCH]
    upgrade.ibmond.configure({"agent": {"forget_after": "10d"}})
    upgrade.clocks.step(10 * DAY - 2 * HOUR)
    upgrade.start()
    assert upgrade.fleet.reachability(lost) == "unreachable"
    upgrade.clocks.skip(HOUR + 60)
    until(lambda: upgrade.fleet.reachability(lost) is None, f"{lost.name} to be forgotten")
