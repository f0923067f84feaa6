"""check_ibmond against the real daemon, on its own port and behind a real snmpd."""

import os
import re
import select
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from lab import paths, sysfs, systems
from lab.clients import SnmpUser
from lab.eeprom import sff8636
from lab.fleet import OBJECTS, Fleet
from lab.nagios import PLUGIN, check
from lab.process import run
from lab.topology import Topology, fat_tree
from lab.wait import until
from support.alarms import QUICK
from support.redfish import act

MODES = ("links", "errors", "power", "fans", "temperature", "cables", "hardware", "daemon")
SWITCHES = ("spine1", "leaf1", "leaf2")
# Slow enough that a busy machine does not make readings stale.
STEADY = {**QUICK, "interval": "200ms", "health_interval": "400ms", "cable_interval": "400ms",
          "discovery_interval": "400ms"}
USER = SnmpUser()
V3 = ("-U", USER.name, "-A", USER.auth_password, "-X", USER.privacy_password)


def expect(port, state, *arguments, saying="", **figures):
    """Waits for the daemon to notice, and returns the result."""
    results = []

    def fits():
        results.append(result := check(port, *arguments))
        return (result.state == state and re.search(saying, result.summary)
                and all(result.figures.get(name) == value for name, value in figures.items()))

    try:
        until(fits, "")
    except TimeoutError:
        pytest.fail(f"{arguments}: no {state} /{saying}/ {figures} in\n{results[-1].output}")
    return results[-1]


def only(port, mode, state, *arguments, saying):
    """The fault shows in this mode and in the default one, and in no other."""
    for each in (mode, "all"):
        expect(port, state, "-m", each, *arguments, saying=saying)
    for other in set(MODES) - {mode}:
        expect(port, "OK", "-m", other, *arguments)


@pytest.fixture
def ibmond(fabric, start_ibmond):
    for name in SWITCHES:
        fabric.hardware(name).plug(1, sff8636())
    daemon = start_ibmond(fabric, {
        "fabric": STEADY, **USER.section(),
        "chassis:leaf1": {"guid": hex(fabric["leaf1"].guid), "chip_critical": 120}})
    expect(daemon.snmp.port, "OK", supplies=6, fans=18, cables=3)
    return daemon


@pytest.fixture
def port(ibmond):
    return ibmond.snmp.port


@pytest.fixture
def mute():
    """A loopback port that never answers."""
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(30)
        yield listener


def test_a_healthy_fabric_and_its_devices(fabric, port):
    fabric.hardware("leaf2").set_temperature(0, 61.5)
    found = fabric.ibnetdiscover()
    result = expect(port, "OK", temperature=61.5)
    assert result.figures == {
        "switches": len(found.switches), "adapters": len(found.hosts), "links": len(found.links),
        "ports_up": sum(len(found.cabled_ports(switch)) for switch in found.switches),
        "unreachable": 0, "supplies": 6, "fans": 18, "temperature": 61.5, "cables": 3, "alarms": 0}
    assert result.summary.startswith("3 switch chips, 4 adapters, 6 links up")
    assert not result.details

    guid = fabric["leaf1"].guid
    for name in ("leaf1", f"{guid:016x}", f"{guid:#x}", f"{guid:016X}"):
        assert expect(port, "OK", "-d", name).summary == (
            "leaf1: 3 ports up, 2 supplies working, 6 fans working, 55 C at the hottest, "
            "1 cable module, 0 alarms")
    for mode in (*MODES, "alive"):
        expect(port, "OK", "-m", mode, "-d", "")
        expect(port, "OK", "-m", mode, "-d", "leaf1", saying="^leaf1: ")
    expect(port, "OK", "-d", "cn03", saying="^cn03: 0 alarms$")
    for name in ("leaf", "0002c903000000ff"):
        expect(port, "UNKNOWN", "-d", name, saying=f"^ibmond knows no device {name}$")
    expect(port, "UNKNOWN", "-d", "cn03", "-m", "fans", saying="no readings of the fans of cn03")

    fabric.set_description("cn03", b"twin HCA-1")
    fabric.set_description("cn04", b"twin HCA-2")
    fabric.set_description("leaf1", b"twins")
    fabric.set_description("leaf2", b"twins")
    expect(port, "UNKNOWN", "-d", "twins",
           saying=f"^2 devices are called twins.*{fabric['leaf1'].context}")
    expect(port, "OK", "-d", "twin", saying="^twin: 0 alarms")
    expect(port, "OK", "-d", "twin HCA-2")


def test_each_fault_shows_in_its_mode_and_on_its_device(fabric, port):
    leaf = fabric.hardware("leaf1")
    for mode, state, saying, spoil, mend in (
            ("power", "WARNING", "^leaf1 supply 2 .*has failed",
             lambda: leaf.set_supply(2, dc_good=False), lambda: leaf.set_supply(2)),
            ("power", "WARNING", "^leaf1 supply 1 .*removed",
             lambda: leaf.set_supply(1, present=False), lambda: leaf.set_supply(1)),
            ("fans", "WARNING", "^leaf1 fan 3 has failed",
             lambda: leaf.set_fan(3, 0), lambda: leaf.set_fan(3, 8000)),
            ("temperature", "CRITICAL", "^leaf1 .* out of its safe range: 125 ",
             lambda: leaf.set_temperature(0, 125), lambda: leaf.set_temperature(0, 55)),
            ("cables", "WARNING", "^The cable in leaf1 port 1 .* outside its own limits",
             lambda: leaf.plug(1, sff8636(temperature=72)), lambda: leaf.plug(1, sff8636())),
            ("links", "WARNING", "leaf1 port 2",
             lambda: fabric.set_rate("leaf1", 2, "1xEDR"),
             lambda: fabric.set_rate("leaf1", 2, "4xEDR"))):
        spoil()
        only(port, mode, state, saying=saying)
        only(port, mode, state, "-d", "leaf1", saying=saying)
        expect(port, "OK", "-d", "leaf2", alarms=0)
        mend()
        expect(port, "OK", alarms=0)

    fabric.add_to_counter("leaf1", 8, "PortCounters.SymbolErrorCounter", 100)
    for end in ("leaf1", "spine1"):
        only(port, "errors", "WARNING", "-d", end, saying="SymbolErrors")
    leaf.set_temperature(0, 125)
    result = expect(port, "CRITICAL", "-v", saying=r"safe range.* \(and 1 more\)$")
    assert [line.split(":")[0] for line in result.details] == [
        "Critical", "  Try first", "Warning", "  Try first"]
    assert "Restore cooling" in result.details[1]


def test_redundancy_belongs_to_its_own_parts(fabric, start_ibmond):
    fabric.hardware("leaf2").plug(1, sff8636())
    port = start_ibmond(fabric, {"fabric": STEADY, "chassis:leaf2": {
        "guid": hex(fabric["leaf2"].guid), "supplies_needed": 1, "fans_needed": 6}}).snmp.port
    expect(port, "OK", supplies=2, fans=6)
    fabric.hardware("leaf2").set_fan(1, 0)
    only(port, "fans", "CRITICAL", saying="^leaf2 has 5 of 6 fans working")
    fabric.hardware("leaf2").set_fan(1, 8000)
    fabric.hardware("leaf2").set_supply(1, dc_good=False)
    only(port, "power", "WARNING", saying=r"^leaf2 supply 1 .*failed \(and 1 more\)$")


def test_a_hosts_link_is_a_notice_except_for_that_host(fabric, ibmond, port):
    fabric.unlink("cn03")
    text = Fleet(ibmond).wait_event("link_down")["msg"]
    assert expect(port, "OK", links=5, alarms=1).summary.endswith(f". Notice: {text}")
    expect(port, "WARNING", "-w", "0", saying="^The fabric has 1 alarm, outside the range 0")
    result = expect(port, "CRITICAL", "-d", "cn03", saying="^cn03 is unreachable")
    assert result.details[1] == f"Warning: {text}"
    act(ibmond.redfish, "Silence", {"Devices": "cn03", "Duration": "PT1H"})
    expect(port, "OK", "-d", "cn03", saying="Silenced: ")
    expect(port, "OK", "-w", "0", alarms=0)


def test_a_lost_switch_and_its_silence(fabric, ibmond, port):
    fabric.power_off("leaf2")
    result = expect(port, "CRITICAL", saying="^leaf2 is unreachable.*cn", unreachable=3)
    assert not result.details and "supplies" not in result.figures
    for mode in ("all", "links", "alive"):
        expect(port, "CRITICAL", "-m", mode, "-d", "leaf2", saying="^leaf2 is unreachable")
    for device in ("", "leaf2"):
        expect(port, "UNKNOWN", "-m", "power", "-d", device, "-c", "6:",
               saying="^leaf2 is unreachable$")
    for mode in ("alive", "daemon"):
        expect(port, "OK", "-m", mode)
    expect(port, "OK", "-d", "leaf1")

    silence = act(ibmond.redfish, "Silence", {"Devices": "leaf2", "Duration": "PT1H"}).json()
    for mode in ("all", *(each for each in MODES if each != "daemon")):
        for device in ("", "leaf2"):
            expect(port, "OK", "-m", mode, "-d", device, saying="Silenced: leaf2 is unreachable")
    expect(port, "OK", "-m", "alive", "-d", "leaf2", saying="Silenced")
    fabric.hardware("leaf1").set_fan(1, 0)
    expect(port, "WARNING", saying="^leaf1 fan 1")
    act(ibmond.redfish, "Unsilence", silence)
    expect(port, "CRITICAL", saying="^leaf2 is unreachable")


def test_stale_readings_are_unknown(fabric, ibmond, port):
    fabric.silence("leaf2", "vendor")
    for mode, readings in (("power", "supplies"), ("fans", "fans"), ("cables", "cable modules"),
                           ("temperature", "temperatures"), ("all", "supplies")):
        for device in ("", "leaf2"):
            result = expect(port, "UNKNOWN", "-m", mode, "-d", device,
                            saying=f"^Stale data: the {readings} of leaf2 ")
            assert "supplies" not in result.figures
    expect(port, "OK", "-m", "links")
    fabric.heal()
    expect(port, "OK", supplies=6)

    # An old alarm must not hide that ibmond can no longer read the fabric.
    fabric.hardware("leaf1").set_temperature(0, 125)
    expect(port, "CRITICAL")
    fabric.unlink("cn01")
    expect(port, "UNKNOWN", "-d", "leaf2")
    for mode in ("all", "alive", *MODES):
        for device in ("", "leaf1", "leaf2"):
            expect(port, "UNKNOWN", "-m", mode, "-d", device, saying="this host's own")
    result = expect(port, "UNKNOWN")
    assert result.figures == {}
    assert any(line.startswith("When last read: leaf1 ") for line in result.details)
    act(ibmond.redfish, "Silence", {"Devices": "*", "Duration": "PT1H"})
    Fleet(ibmond).wait_sweeps(2)
    expect(port, "UNKNOWN", "-m", "alive", saying="this host's own")


def test_a_collector_that_hangs_is_unknown(start_ibmond):
    ibmond = start_ibmond(config={"alarm:quiet": {"kinds": "collector_stale", "severity": "off"}})
    port = ibmond.snmp.port
    counter = sysfs.add_adapter(ibmond.scratch / "sys") / "ports/1/counters/symbol_error"
    expect(port, "OK", adapters=1)
    # Reading this file blocks, as with a hung driver.
    os.mkfifo(pipe := ibmond.scratch / "pipe")
    with open(pipe, "r+b", buffering=0):
        pipe.rename(counter)
        for mode in ("all", "alive", "links"):
            for device in ("", "host"):
                result = expect(port, "UNKNOWN", "-m", mode, "-d", device,
                                saying=r"^Stale data: ibmond last read its host [\d.]+ s ago$")
                assert result.figures == {}
        sysfs.write(counter.parent, {counter.name: 5})
    expect(port, "OK", adapters=1)


def test_what_was_never_read_is_not_ok(fabric, start_ibmond):
    port = start_ibmond(fabric, {"fabric": STEADY}).snmp.port
    assert "supplies" not in expect(port, "OK").figures
    for mode in ("power", "fans", "temperature", "cables"):
        expect(port, "UNKNOWN", "-m", mode, saying="^ibmond has no readings of .* any switch$")
        expect(port, "UNKNOWN", "-m", mode, "-d", "leaf1", saying="no readings of .* leaf1$")


def test_a_compute_node(start_ibmond):
    ibmond = start_ibmond()
    port = ibmond.snmp.port
    expect(port, "UNKNOWN", saying="^ibmond sees no InfiniBand device$")
    adapter = sysfs.add_adapter(ibmond.scratch / "sys")
    expect(port, "OK", adapters=1, ports_up=1)
    sysfs.write(adapter / "ports/1", {"state": "1: DOWN", "phys_state": "2: Polling"})
    for device in ("", "host", "node7"):
        expect(port, "WARNING", "-d", device, saying="mthca0/1.* down")


def test_a_director_is_one_device(start_fabric, start_ibmond):
    topology = Topology()
    director = systems.isr9096(topology)
    for number in (1, 2):
        topology.link(*director.front_port(number, 1), topology.host(f"cn0{number}"), 1, "4xSDR")
    fabric = start_fabric(topology, record=False)
    port = start_ibmond(fabric, {"fabric": {"interval": "400ms"}}).snmp.port
    context = director.leaf(1)[0].context
    expect(port, "OK", "-d", context, ports_up=2)
    fabric.power_off(director.leaf(3)[0])
    expect(port, "CRITICAL", "-d", context, saying="unreachable")
    expect(port, "OK", "-d", context, "-m", "alive")


def test_ranges(fabric, port):
    for threshold, alerts in (("55", False), ("54.9", True), ("55:", False), ("55.1:", True),
                              ("~:55", False), ("~:-5", True), ("-10:60", False), ("56:60", True),
                              ("@55:60", True), ("@56:", False), ("@55", True), (":60", False)):
        result = expect(port, "WARNING" if alerts else "OK", "-m", "temperature", "-w", threshold)
        assert f" temperature=55;{threshold}; " in result.output
    fabric.hardware("leaf2").set_temperature(0, 71.5)
    expect(port, "CRITICAL", "-m", "temperature", "-w", "60", "-c", "70",
           saying="^leaf2 has 71.5 C at the hottest, outside the range 70$")
    expect(port, "CRITICAL", "-m", "fans", "-d", "leaf1", "-c", "7:", saying="^leaf1 has 6 fans")
    fabric.hardware("leaf1").set_fan(1, 0)
    expect(port, "WARNING", "-m", "fans", "-w", "0:", "-c", "0:", fans=17)


def test_device_text_stays_text(fabric, port):
    fabric.set_description("leaf2", b"a|x=1\nOK\\n\x1b[2J<b>\xff%s\xc2\x9b\xc3\xa9")
    clean = re.escape("a?x=1?OK?n?[2J?b??%s?é")
    expect(port, "OK", "-d", fabric["leaf2"].context, saying=f"^{clean}: ")
    expect(port, "WARNING", "-m", "temperature", "-d", fabric["leaf2"].context, "-w", "1",
           saying=f"^{clean} has")
    fabric.hardware("leaf2").set_fan(1, 0)
    assert len(expect(port, "WARNING", "-v", saying=f"^{clean} fan 1").details) == 2
    expect(port, "UNKNOWN", "-d", "x|y=1\n\x1b", saying=r"^ibmond knows no device x\?y=1\?\?$")


def test_credentials(ibmond, port, tmp_path):
    other = SnmpUser("other", "SHA-512", '"a pass;word = #1"', "AES-256", "another password")
    ibmond.stop()
    ibmond.configure({**other.section(),
                      "snmp": {"community": "s3cret",
                               "listen": f"udp6:[::1]:{port}, udp:127.0.0.1:{port}"}})
    ibmond.start()
    file = tmp_path / "credentials"
    expect(port, "OK", "-C", "s3cret")
    expect(port, "OK", *V3, "-P", "3", "-L", "authPriv", "-a", "SHA-256", "-x", "AES")
    file.write_text("# v2c\ncommunity = s3cret\n")
    expect(port, "OK", "-f", file)
    for host in ("::1", "localhost"):
        assert check(port, "-m", "alive", "-f", file, host=host).figures.keys() == {"data_age"}
    file.write_text("user = other\r\n" + "".join(
        f"{key} = {value}\r\n" for key, value in other.section()["snmp-user:other"].items()))
    expect(port, "OK", "-f", file)
    expect(port, "OK", "-f", file, "-C", "s3cret")
    for wrong, saying in ((("-A", "not the password"), "Authentication failure"),
                          (("-U", "nobody"), "Unknown user name"),
                          (("-C", "public", "-t", "1"), "^No answer from 127.0.0.1 .* within 1 s")):
        expect(port, "UNKNOWN", "-f", file, *wrong, saying=saying)


@contextmanager
def relay(port, before_request):
    """Passes requests on to `port`, unless before_request(number) is False."""
    with socket.socket(type=socket.SOCK_DGRAM) as near, \
            socket.socket(type=socket.SOCK_DGRAM) as far:
        near.bind(("127.0.0.1", 0))
        far.connect(("127.0.0.1", port))
        done = threading.Event()

        def serve():
            number = 0
            while not done.is_set():
                for ready in select.select([near, far], [], [], 0.02)[0]:
                    if ready is near:
                        request, client = near.recvfrom(65536)
                        number += 1
                        if before_request(number) is not False:
                            far.send(request)
                    else:
                        near.sendto(far.recv(65536), client)

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield near.getsockname()[1]
        finally:
            done.set()
            thread.join(60)


def test_behind_snmpd(fabric, start_snmpd, start_ibmond):
    snmpd = start_snmpd()
    port = snmpd.snmp.port
    expect(port, "UNKNOWN", saying="^The SNMP agent answers, but ibmond does not")
    fabric.hardware("leaf1").set_supply(2, dc_good=False)
    ibmond = start_ibmond(fabric, {"fabric": STEADY, "snmp": {"agentx": snmpd.agentx}})
    for credentials in ((), V3):
        for device in ("", "leaf1"):
            expect(port, "WARNING", *credentials, "-d", device, saying="^leaf1 supply 2",
                   supplies=1, fans=6)
    expect(port, "OK", "-m", "fans", saying="; no such readings of 2 switches$")

    with relay(port, lambda number: number != 2) as lossy:
        assert check(lossy, "-m", "links").figures["links"] == 6
    with relay(port, lambda number: number < 2) as failing:
        expect(failing, "UNKNOWN", "-t", "1", saying="answered, but not everything within 1 s")

    # When the subagent has just disconnected, its alarm table looks empty.
    first_for_alarms = 1 + check(port, "-vv").requests.index("GETBULK of 5 objects of table 9")

    def leave(number):
        if number == first_for_alarms:
            ibmond.stop()
            until(lambda: snmpd.snmp.get(f"{OBJECTS}.1.2.0") is None, "snmpd to miss ibmond")

    with relay(port, leave) as deserted:
        result = check(deserted, "-t", "40")
    assert result.state == "UNKNOWN" and "ibmond does not" in result.summary


def snmpd_with(start_snmpd, *lines):
    snmpd = start_snmpd()
    snmpd.stop()
    with (snmpd.scratch / "snmpd.conf").open("a") as config:
        config.writelines(f"{line}\n" for line in lines)
    snmpd.start()
    return snmpd


@pytest.mark.parametrize("has_categories", [True, False])
def test_modes_with_and_without_categories(has_categories, fabric, start_snmpd, start_ibmond):
    """ibmond 0.1.0 serves no ibmondAlarmCategory. A view that hides the column stands in for it."""
    snmpd = snmpd_with(
        start_snmpd, *([] if has_categories else [f"view everything excluded .{OBJECTS}.9.1.22"]))
    hardware, port = fabric.hardware("leaf1"), snmpd.snmp.port
    fabric.hardware("leaf2").set_inventory(firmware=(15, 2008, 1))
    fabric.stop_sm()
    fabric.set_guid("cn04", fabric["cn02"].guid)
    start_ibmond(fabric, {"fabric": STEADY, "snmp": {"agentx": snmpd.agentx},
                          "alarm:sm": {"kinds": "no_master_sm", "severity": "off"}})
    expect(port, "OK", "-m", "power", supplies=4)
    assert bool(snmpd.snmp.walk(f"{OBJECTS}.9.1.22")) == has_categories
    hardware.set_supply(2, present=False)
    expect(port, "WARNING", "-m", "power", saying="supply 2 has been removed", alarms=2)
    expect(port, "CRITICAL", "-m", "links", saying="has the GUID of cn02", alarms=1)
    expect(port, "WARNING", "-m", "hardware", saying="firmware", alarms=1)
    for mode in ("errors", "fans", "temperature", "daemon"):
        expect(port, "OK", "-m", mode, alarms=0)


def test_the_older_protocols_of_snmpd(start_snmpd, start_ibmond):
    snmpd = snmpd_with(start_snmpd, *(
        line for name, auth, privacy in (("a", "MD5", "DES"), ("b", "SHA", "AES"))
        for line in (f"createUser {name} {auth} password1 {privacy} password2",
                     f"group readers usm {name}")))
    start_ibmond(config={"snmp": {"agentx": snmpd.agentx}})
    for words in ("-U a -a MD5 -x DES -X password2", "-U b -a SHA -L authNoPriv"):
        expect(snmpd.snmp.port, "OK", "-m", "alive", "-A", "password1", *words.split())


@pytest.mark.full
@pytest.mark.parametrize("table, saying", [(9, "has alarms, but"), (10, "chassis"), (2, "no host")])
def test_a_view_that_hides_a_table(fabric, start_snmpd, start_ibmond, table, saying):
    snmpd = snmpd_with(start_snmpd, f"view everything excluded .{OBJECTS}.{table}")
    fabric.hardware("leaf1").set_fan(1, 0)
    start_ibmond(fabric, {"fabric": STEADY, "snmp": {"agentx": snmpd.agentx}})
    expect(snmpd.snmp.port, "UNKNOWN", saying=saying)


def test_many_alarms_take_few_requests(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=50, hosts_per_leaf=1, ports=4), record=False)
    ibmond = start_ibmond(fabric, {"fabric": {"interval": "500ms"}})
    port = ibmond.snmp.port
    assert len(expect(port, "OK", "-vv", switches=52).requests) <= 8
    for link in fabric.topology.links:
        fabric.set_rate(link.a, link.a_port, "1xEDR")
    # A check sizes its requests by the count at its start, so this one may take more.
    expect(port, "WARNING", alarms=150)
    result = expect(port, "WARNING", "-vv", alarms=150, saying=r"\(and 149 more\)$")
    assert sorted(line for line in result.details if line.startswith("Warning: ")) == sorted(
        f"Warning: {text}" for text in ibmond.snmp.walk(f"{OBJECTS}.9.1.12").values())
    assert len([line for line in result.requests if line.startswith("GETBULK")]) <= 10
    assert expect(port, "WARNING", alarms=150).details[10:] == ["And 140 more, which -v lists"]
    expect(port, "WARNING", "-d", "spine2", alarms=50)


@pytest.mark.parametrize("arguments, saying", [
    ("-m nonsense", "no mode 'nonsense'"), ("-t 0", "timeout is a number"),
    ("-t 5s", "timeout is a number"), ("-p 65536", "port is a number"),
    ("-w 10:5", "ends before it starts"), ("-w -5", "ends before it starts"),
    *((f"-c {text}", "is not a range") for text in ("x", "@", ":", "1:2:3", "nan", "1e3", "1;2")),
    ("-w", "-w needs a value"), ("-Z", "no option -Z"), ("stray", "belongs to no option"),
    ("--pasword=s3cret", "the option --pasword$"), ("-P 1", "2c or 3"), ("-P 3", "needs -U"),
    ("-U u -A s3cret", "-A or auth_password, of at least 8"),
    ("-U u -A s3cret-enough", "-X or privacy_password"), ("-U u -a ROT13", "authentication proto"),
    ("-U u -x ROT13", "privacy proto"), ("-U u -L noAuthNoPriv", "security level"),
    ("-6", "^Cannot resolve 127.0.0.1"),
])
def test_bad_arguments(mute, arguments, saying):
    result = check(mute.getsockname()[1], *arguments.split())
    assert result.state == "UNKNOWN" and re.search(saying, result.summary)
    assert "s3cret" not in result.output


@pytest.mark.parametrize("content, saying", [
    (None, "cannot read .*No such file"), ("", "neither a community nor a user"),
    ("\ns3cret\n", ":2: expected KEY = VALUE"), ("password = s3cret", ":1: expected KEY"),
    ("community =", ":1: expected KEY"), ("user = a\nuser = b", ":2: user is given twice"),
])
def test_bad_credentials_files(mute, tmp_path, content, saying):
    if content is not None:
        (tmp_path / "file").write_text(content)
    result = check(mute.getsockname()[1], "-f", tmp_path / "file")
    assert result.state == "UNKNOWN" and re.search(saying, result.summary)
    assert "s3cret" not in result.output


def test_secrets_leave_the_process_list(mute):
    with subprocess.Popen([PLUGIN, "-H", "127.0.0.1", "-p", str(mute.getsockname()[1]), *V3,
                           "--community=s3cret"], stdout=subprocess.DEVNULL) as plugin:
        mute.recv(2048)
        shown = Path(f"/proc/{plugin.pid}/cmdline").read_text()
        plugin.send_signal(signal.SIGKILL)
    assert "127.0.0.1" in shown and "password" not in shown and "s3cret" not in shown


def test_help_and_version():
    version, usage, text = (run([PLUGIN, *words], check=False) for words in (["-V"], [], ["-h"]))
    assert version.returncode == usage.returncode == text.returncode == 3
    assert version.stdout.split()[1] == run([paths.IBMOND, "--version"]).stdout.split()[1]
    assert usage.stdout.startswith("IBMOND UNKNOWN - -H must") and "Usage:" in usage.stdout
    assert max(map(len, text.stdout.splitlines())) <= 80
