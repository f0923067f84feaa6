"""A week on the moved clock, with planted faults, harmless noise and restarts."""

import pytest

from lab.topology import fat_tree
from support.timeline import DAY, HOUR, Timeline

SYMBOLS, DISCARDS = "SymbolErrorCounter", "PortXmitDiscards"
TO_SPINE1, TO_SPINE2 = 7, 8


def link_of(finding):
    """The leaf's end, which tells the links of this fabric apart."""
    ends = [(finding["device"], finding["port"]), (finding["peer"], finding["peer_port"])]
    return next(end for end in ends if end[0].startswith("leaf"))


def live_through_the_week(fabric, week):
    def add(node, port, counter, amount):
        return lambda: fabric.add_to_counter(node, port, counter, amount)

    def boot(host):
        fabric.reset_counters(host)
        fabric.relink(host)
        fabric.wait_active(host, 1)

    def relink(node, port):
        fabric.relink(node, port)
        fabric.wait_active(node, port)

    def silence_and_unlink():
        week.ctl("silence", "cn03", "3h")
        fabric.unlink("cn03")

    plan = {
        (0, 10): lambda: fabric.unlink("leaf3", TO_SPINE2),
        (0, 12): lambda: relink("leaf3", TO_SPINE2),
        (1, 3): week.daemon.stop,
        (1, 4): add("leaf3", 2, SYMBOLS, 7),
        (1, 9): week.start,
        (2, 5): lambda: fabric.set_rate("leaf1", TO_SPINE2, "1xEDR"),
        (4, 1): week.daemon.kill,
        (4, 2): week.start,
        (5, 2): silence_and_unlink,
        (5, 3): lambda: relink("cn03", 1),
        (6, 2): add("leaf3", TO_SPINE1, DISCARDS, 50000),
        (6, 4): add("cn02", 1, SYMBOLS, 30),
        (6, 6): add("leaf2", TO_SPINE1, SYMBOLS, 500),
        (6, 8): lambda: fabric.unlink("leaf2", TO_SPINE2),
        (6, 10): lambda: fabric.power_off("cn06"),
        (6, 11): lambda: boot("cn06"),
        (6, 14): week.daemon.stop,
        (6, 15): week.start,
    }
    for hour in range(7 * 24):
        # Steady noise: a marginal cable that gets no worse, and the relay errors of multicast.
        fabric.add_to_counter("leaf2", 2, SYMBOLS, hour % 2)
        fabric.add_to_counter("leaf1", TO_SPINE1, "PortRcvSwitchRelayErrors", 40)
        plan.get(divmod(hour, 24), lambda: None)()
        if week.daemon.process.popen.poll() is None:
            week.sweep()
        else:
            week.skip(HOUR)


@pytest.mark.full
def test_a_week_gives_the_planted_faults_in_order_and_nothing_else(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=3, hosts_per_leaf=2, ports=8))
    fabric.set_counter("leaf3", 1, SYMBOLS, 60000)  # an old total, which never grows
    week = Timeline(make_ibmond, fabric, HOUR)
    live_through_the_week(fabric, week)

    def report(*period):
        return [(each["section"], each["alarms"] or each["kind"], *link_of(each))
                for each in week.ctl.json("report", *period)["findings"]]

    def explain(hosts, since, until):
        answer = week.ctl.json("explain", hosts, "--since", week.at(since),
                               "--until", week.at(until))
        return answer["observed_percent"], [(each["kind"], *link_of(each))
                                            for each in answer["findings"]]

    assert report() == [
        ("broke", "link_down", "leaf2", TO_SPINE2),
        ("recovered", "link_errors", "leaf1", 2),
        ("recovered", "link_errors", "leaf2", TO_SPINE1),
        ("recovered", "link_errors", "leaf3", TO_SPINE1),
        ("recovered", "link_down", "leaf3", 2),
        ("still_open", "link_degraded", "leaf1", TO_SPINE2),
        ("worse", "errors", "leaf2", TO_SPINE1),
        ("worse", "errors", "leaf1", 2),
        ("worse", "errors", "leaf2", TO_SPINE2),
        ("worse", "discards", "leaf3", TO_SPINE1),
    ]
    assert report("--since", week.at(3 * DAY), "--until", week.at(5 * DAY)) == [
        ("still_open", "link_degraded", "leaf1", TO_SPINE2)]

    assert [(each["event"], each["silenced"])
            for each in week.ctl.json("events", "--since", "8d")] == [
        ("link_down", False), ("link_up", False), ("link_degraded", False),
        ("link_down", True), ("link_up", True),
        *[("link_errors", False), ("link_errors_ended", False)] * 3,
        ("link_down", False), ("link_down", False), ("link_up", False)]

    # Jobs on one leaf, on two, and on all three.
    assert explain("cn[01-02]", 0, DAY) == (pytest.approx(100, abs=0.15), [])
    assert explain("cn[01-02]", 6 * DAY, 6 * DAY + 12 * HOUR) == (100, [("errors", "leaf1", 2)])
    assert explain("cn01,cn05", HOUR, 9 * HOUR) == (100, [])
    assert explain("cn01,cn05", HOUR, DAY) == (100, [("drops", "leaf3", TO_SPINE2)])
    assert explain("cn01,cn05", DAY, 2 * DAY) == (pytest.approx(75, abs=0.2), [])
    assert explain("cn01,cn03", 5 * DAY, 6 * DAY) == (
        100, [("drops", "leaf2", 1), ("slow", "leaf1", TO_SPINE2)])
    assert explain("cn[01-05]", 6 * DAY, 6 * DAY + 12 * HOUR) == (100, [
        ("drops", "leaf2", TO_SPINE2), ("slow", "leaf1", TO_SPINE2),
        ("errors", "leaf2", TO_SPINE1), ("errors", "leaf1", 2), ("errors", "leaf2", 2),
        ("discards", "leaf3", TO_SPINE1)])

    # What grew while the daemon was stopped is counted, and the old total is not.
    grown = {(row["device"], row["port"]): row["errors"].get("SymbolErrors")
             for row in week.ctl.json("ports", "leaf*", "--errors", "--since", "8d")}
    assert grown[("leaf3", 2)] == 7 and ("leaf3", 1) not in grown
    assert grown[("leaf2", 2)] == fabric.perfquery("leaf2", 2)[SYMBOLS] == 84
