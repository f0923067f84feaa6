"""What a reload costs the fabric."""

import time
from collections import Counter

from lab import eeprom
from lab.fleet import Fleet
from lab.recording import PERF, SMP_DIRECTED
from lab.wait import until

NODE_DESCRIPTION, NODE_INFO = 0x10, 0x11
SLOW = {"health_interval": "1d", "cable_interval": "1d"}


def whole_sweeps(mads):
    """The kinds of MAD in each sweep and after it, without the sweeps that mads begins or ends
    in."""
    starts = [n for n, mad in enumerate(mads)
              if (mad.mgmt_class, mad.attribute, mad.path) == (SMP_DIRECTED, NODE_INFO, ())]
    return [Counter((mad.mgmt_class, mad.attribute) for mad in mads[first:end])
            for first, end in zip(starts, starts[1:])]


def test_unchanged_settings_cost_only_the_names(fabric, start_ibmond):
    fabric.hardware("leaf2").plug(2, eeprom.sff8636())
    fabric.hardware(fabric.local)
    ibmond = start_ibmond(fabric, {"host": SLOW, "fabric": {
        **SLOW, "interval": "300ms", "timeout": "5s", "detail_interval": "1d",
        "uncabled_interval": "100ms", "discovery_interval": "1d"}})
    fleet = Fleet(ibmond)
    until(lambda: len(sweeps := whole_sweeps(fabric.mads())) > 2 and sweeps[-1] == sweeps[-2],
          "the work that follows the first sweep")
    since = time.monotonic()
    fleet.wait_sweeps(2)

    fabric.set_description("leaf2", b"rack 7")
    ibmond.reload({"alarm:quiet": {"kinds": "link_errors", "severity": "off"}})
    until(lambda: "rack 7" in fleet.names(), "the new description")
    fleet.wait_sweeps(2)

    steady, *later = whole_sweeps(fabric.mads(since=since))
    assert steady[PERF, 0x1D] == 2 * len(fabric.topology.links)
    assert [sweep - steady for sweep in later if sweep != steady] == [
        {(SMP_DIRECTED, NODE_DESCRIPTION): len(fabric.topology.nodes)}]


def test_a_changed_setting_takes_effect_at_once(fabric, start_ibmond):
    ibmond = start_ibmond(fabric, {"fabric": {"interval": "1h"}})
    fabric.set_description("leaf2", b"rack 7")
    ibmond.reload({"fabric": {"retries": 2}})
    until(lambda: "rack 7" in Fleet(ibmond).names(), "a new discovery")
