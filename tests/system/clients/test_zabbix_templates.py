"""The Zabbix templates against a walk, without Zabbix. test_zabbix.py runs the real server."""

import re

import yaml

from lab import paths, phy, sysfs, wait
from lab.eeprom import sff8636
from lab.zabbix import TEMPLATES

EXPORT = yaml.safe_load(TEMPLATES.read_text())["zabbix_export"]
FABRIC = "ibmond fabric by SNMP"
BY_NAME = {template["template"]: template for template in EXPORT["templates"]}


def with_parts(name):
    """The templates that this one links, followed by the template itself."""
    for part in BY_NAME[name].get("templates", []):
        yield from with_parts(part["name"])
    yield BY_NAME[name]


def polled(entries):
    return [entry for entry in entries if entry.get("type") == "SNMP_AGENT"]


def unserved(snmp, context, name, **host_macros):
    """The OIDs of a template that a walk lacks. A prototype must exist for a discovered row."""
    templates = list(with_parts(name))
    macros = {macro["macro"]: macro.get("value", "")
              for template in templates for macro in template["macros"]}
    macros |= {f"{{$IBMOND.{key}}}": value for key, value in host_macros.items()}
    served = snmp.walk("1.3", context)
    missing = []

    def oids(entry):
        text = re.sub(r"\{\$[\w.]+\}", lambda macro: macros[macro[0]], entry["snmp_oid"])
        return text[len("discovery["):-1].split(",")[1::2] if "[" in text else [text]

    def rows(column):
        return {oid[len(column) + 1:] for oid in served if oid.startswith(f"{column}.")}

    for template in templates:
        for item in polled(template.get("items", [])):
            exists = rows if "[" in item["snmp_oid"] else served.__contains__
            missing += [oid for oid in oids(item) if not exists(oid)]
        for rule in polled(template.get("discovery_rules", [])):
            indexes = set.intersection(*map(rows, oids(rule)))
            if not indexes:
                missing.append(rule["key"])
                continue
            for (oid,) in map(oids, rule.get("item_prototypes", [])):
                if not any(oid.replace("{#SNMPINDEX}", index) in served for index in indexes):
                    missing.append(oid)
    return missing


def test_every_oid_is_served_where_its_template_looks(fabric, make_ibmond):
    leaf = fabric["leaf1"]
    hardware = fabric.hardware(leaf)
    hardware.plug(1, sff8636())
    hardware.phy(1).receive(0)
    hardware.phy(1).set_drop(phy.LOST_ALIGNMENT)
    hardware.set_supply(1, watts=100)
    hardware.set_supply(2, dc_good=False, watts=0)
    daemon = make_ibmond(fabric, {"fabric": {"cable_interval": "200ms"},
                                  "chassis:leaf1": {"guid": hex(leaf.guid), "fans": 6,
                                                    "fans_needed": 5}})
    sysfs.add_adapter(daemon.scratch / "sys")
    daemon.start()
    daemon.wait_sweep()
    index = ".".join(map(str, leaf.guid.to_bytes(8, "big")))
    missing = []
    fabric.add_to_counter(leaf, 1, "LinkDownedCounter", 1)

    def all_served():
        hardware.phy(1).receive(1e15, [1] * 4)
        missing[:] = (unserved(daemon.snmp, None, FABRIC)
                      + unserved(daemon.snmp, leaf.context, "ibmond switch by SNMP", INDEX=index))
        return not missing

    try:
        wait.until(all_served, "every OID")
    finally:
        print("not served:", missing)
    # The ENTITY MIBs are only in the context "host".
    assert unserved(daemon.snmp, None, "ibmond node by SNMP") == [
        "ibmond.parts.discovery", "ibmond.sensors.discovery"]


def test_the_root_is_written_once():
    assert TEMPLATES.read_text().count(".8072.") == 1


def test_the_manual_lists_the_macros_that_a_user_sets():
    defined = {macro["macro"] for template in BY_NAME.values() for macro in template["macros"]}
    set_by_discovery = {macro["macro"] for rule in BY_NAME[FABRIC]["discovery_rules"]
                        for host in rule.get("host_prototypes", []) for macro in host["macros"]}
    manual = (paths.ROOT / "docs/zabbix.md").read_text()
    assert set(re.findall(r"^\| `(\{\$IBMOND\S+)`", manual, re.MULTILINE)) == (
        defined - set_by_discovery)


def test_no_uuid_repeats():
    uuids = re.findall(r"uuid: (\w+)", TEMPLATES.read_text())
    assert len(set(uuids)) == len(uuids) > len(BY_NAME)


def test_every_polled_item_allows_a_gap():
    items = [item for template in BY_NAME.values()
             for entries in (template.get("items", []),
                             *(rule.get("item_prototypes", [])
                               for rule in template.get("discovery_rules", [])))
             for item in polled(entries)]
    assert {(step["type"], step["error_handler"])
            for step in (item["preprocessing"][0] for item in items)} == {
                ("CHECK_NOT_SUPPORTED", "DISCARD_VALUE")}
