"""The status page's map, charts, questions and actions, with a hostile name on a switch."""

from urllib.parse import quote

import pytest

from lab import systems
from lab.daemon import PASSWORD
from lab.eeprom import sff8636
from lab.topology import Topology, fat_tree
from lab.wait import until
from support.ctl import QUICK
from support.timeline import Timeline

MARKUP = "<img src=x onerror=alert(1)></a></svg><script>x</script>&amp;\"'"
DESKTOP, PHONE = 1280, 390
at_both_widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])


@pytest.fixture
def tree(start_fabric):
    fabric = start_fabric(fat_tree(spines=2, leaves=2, hosts_per_leaf=2, ports=8), record=False)
    fabric.set_description("leaf2", MARKUP.encode())
    for name, port in ("leaf2", 7), ("spine1", 2):
        fabric.hardware(name).plug(port, sff8636(serial="WORN", vendor="<b>bold</b>"))
    return fabric


def wear(fabric, daemon):
    until(lambda: fabric.add_to_counter("leaf2", 7, "SymbolErrorCounter", 25)
          or daemon.redfish.get("/status/summary")["alarmCount"], "the alarm")


def see_text(browser, selector, *texts):
    """Also checks that nothing became markup, and that the page is no wider than the screen."""
    browser.see(selector, *texts)
    assert browser.driver.execute_script(
        "return [document.querySelectorAll('main img, main script, td b, dialog img').length,"
        " document.documentElement.scrollWidth - document.documentElement.clientWidth]") == [0, 0]


def test_the_search_takes_what_the_resolver_takes(start_fabric, start_ibmond):
    topology = Topology()
    switch = topology.switch("sw", 12)
    hosts = [topology.host(f"cn{n:02} mlx5_0") for n in range(1, 9)]
    for port, host in enumerate(hosts, 1):
        topology.link(switch, port, host, 1)
    fabric = start_fabric(topology, record=False)
    fabric.hardware(switch).plug(3, sff8636(serial="MT22"))
    client = start_ibmond(fabric).redfish

    def first(word):
        rows = client.get(f"/status/devices?search={quote(word)}")["devices"]
        return rows and (rows[0]["name"], rows[0].get("port", {}).get("number"))

    assert until(lambda: first("mt22"), "the cable") == ("sw", 3)
    [fifth] = [host for host in hosts if fabric.lid(host) == 5]
    colons = ":".join(fifth.context[n:n + 4] for n in range(0, 16, 4))
    for word in "5", hex(fifth.port_guid(1)), colons:
        assert first(word) == (fifth.name, hosts.index(fifth) + 1), word


def test_a_large_fabric_is_mapped_in_groups(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=158, hosts_per_leaf=1, ports=4), record=False)
    client = start_ibmond(fabric, {"fabric": {"interval": "1m", "timeout": "2s"}}).redfish
    boxes = client.get("/status/map")["boxes"]
    assert len(boxes) == 41 and sum(box["hosts"] for box in boxes) == 158
    assert [boxes[1][key] for key in ("name", "lastName", "switches")] == ["leaf5", "leaf8", 4]
    opened = client.get(f"/status/map?group={boxes[1]['group']}")
    assert [box["name"] for box in opened["boxes"] if "group" not in box] == [
        f"leaf{n}" for n in range(5, 9)]
    assert sum(line["cables"] for line in opened["lines"]) == 2 * 158


def test_the_fabrics_report_adds_up_its_ports(fabric, make_ibmond):
    timeline = Timeline(make_ibmond, fabric, 60)
    timeline.sweep(2)
    for node, port, errors in ("leaf1", 1, 3), ("leaf2", 8, 4), ("cn03", 1, 5):
        fabric.add_to_counter(node, port, "SymbolErrorCounter", errors)
    timeline.sweep(2)
    for steps in 1, 30:
        report = timeline.daemon.redfish.get(
            f"/redfish/v1/TelemetryService/MetricReports/Fabric?Metrics=SymbolErrors&Steps={steps}")
        assert [value["MetricValue"] for value in report["MetricValues"]] == ["12"]


@pytest.mark.full
@at_both_widths
def test_every_view_by_keyboard(width, tree, start_ibmond, open_page):
    tree.set_traffic("leaf2", 7, 100e9 / 8 * 0.9)
    tree.set_counter_rate("leaf1", 2, "PortXmitWait", 10**7)
    daemon = start_ibmond(tree, {"fabric": QUICK})
    wear(tree, daemon)
    browser = open_page(daemon, width=width)

    def go(view, *texts):
        browser.activate(f'#views a[href="#/{view}"]')
        see_text(browser, "#content", *texts)

    go("map", "2 hosts", "congestion starts here")
    browser.see('.box.root[aria-label^="leaf1"]')
    box = browser.element(f".box.warning[data-key='{tree['leaf2'].context}']")
    assert box.get_attribute("aria-label").startswith(MARKUP)
    browser.activate("#controls [name=colouring]", "By load")
    browser.see(".box.load5.faulty")
    browser.activate(".line.faulty")
    see_text(browser, "#content", "not known", MARKUP, "WORN", "<b>bold</b>", "Traffic")
    browser.see(".chart .event")
    browser.driver.back()
    browser.see(".box.load5")

    go("repairs", MARKUP, "1 of 2 uplinks", "ibportstate")
    go("report", "Broke", MARKUP)
    go("history", "Traffic of all ports", "Errors in each step")
    for view in "alarms", "events":
        go(view, MARKUP)
        browser.activate("#controls [name=severity]", "Critical")
        browser.see("#content", "matches")
        browser.activate("#controls [name=severity]", browser.DOWN)
        browser.see("#content", MARKUP)
        browser.activate("#controls [name=search]", "fan")
        browser.see("#content", "matches")
    go("explain", "Name the job's hosts")
    browser.activate("#controls [name=hosts]", "cn[01-04],x9", browser.ENTER)
    see_text(browser, "#content", "Found, worst first", MARKUP, "no adapter has the name: x9")

    browser.open(f"#/{tree['leaf2'].context}")
    browser.activate("#hardware a")
    see_text(browser, "#content", MARKUP, "asic", "supply 1")


@pytest.mark.full
@at_both_widths
def test_every_action_by_keyboard(width, tree, start_ibmond, open_page):
    daemon = start_ibmond(tree, {"fabric": QUICK})
    wear(tree, daemon)
    browser = open_page(daemon, user="operator", width=width)

    def act(label, outcome, *typed):
        browser.activate(f'.view:not([hidden]) button[aria-label^="{label}"]')
        see_text(browser, "#question", f"{label.split()[0]} ")
        if typed:
            browser.activate("#question input", *typed)
        browser.activate("#confirm")
        see_text(browser, "#outcome", outcome)
        browser.press(browser.ENTER)

    browser.open("#/alarms")
    browser.activate("#content button")
    browser.activate("#dismiss")
    assert "silence" not in daemon.log()
    act("Silence this link_errors", "Done", "<b>work</b>")
    see_text(browser, "#content", "Silenced", "by operator: <b>work</b>")
    act("Unsilence", "Done")
    browser.see("#health", "Warning")

    browser.open(f"#/{tree['leaf2'].context}")
    act("Forget <img", "reachable")
    act("Replace <img", "nobody", "nobody")
    tree.unlink("leaf2", 1)
    browser.activate('#faceplate a[aria-label^="port 1: down"]')
    browser.see("#port", "Port 1")
    assert browser.driver.execute_script(
        "const { top } = document.getElementById('port').getBoundingClientRect();"
        "return top >= 0 && top < innerHeight - 100")
    browser.activate('#port button[aria-label^="Accept"]')
    browser.activate("#confirm")
    browser.see("#outcome", "Done")
    browser.press(browser.ENTER)
    browser.see('#faceplate a[aria-label^="port 1: unused"]')

    tree.power_off("leaf2")
    browser.open(f"#/{tree['cn04'].context}")
    see_text(browser, "#identity", "Cut off: its switch is unreachable", MARKUP)
    act("Forget cn04", "Done")
    browser.see("h1", "There is no such device")


@pytest.mark.full
def test_a_switch_is_replaced_from_the_page(start_fabric, start_ibmond, open_page):
    topology = fat_tree(spines=2, leaves=2, hosts_per_leaf=1, ports=4)
    old, new = topology["spine2"], topology.switch("spare", 4)
    fabric = start_fabric(topology, record=False)
    daemon = start_ibmond(fabric, {"fabric": QUICK})
    browser = open_page(daemon, user="operator")
    fabric.power_off(old)
    for port in (1, 2):
        fabric.add_cable(new, port, *topology.peer(old, port), topology.link_at(old, port).rate)
    browser.see("#devices", "spare")
    browser.open(f"#/{old.context}")
    browser.activate('button[aria-label^="Replace"]')
    browser.activate("#question input", "spare", browser.ENTER)
    browser.see("#outcome", "Done")
    until(lambda: daemon.redfish.get(f"/status/device?id={new.context}")["name"] == "spine2",
          "the hand-over")


@pytest.mark.full
def test_a_gap_is_drawn_as_a_gap(fabric, make_ibmond, open_page):
    timeline = Timeline(make_ibmond, fabric, 60)
    timeline.sweep(10)
    timeline.daemon.stop()
    timeline.skip(20 * 60)
    timeline.start()
    timeline.sweep(10)
    browser = open_page(timeline.daemon)
    browser.open(f"#/link/{fabric['leaf1'].context}/8")
    assert browser.element(".chart .series0").get_attribute("d").count("M") == 2
    for _ in "day", "week", "90 days":
        labels = browser.texts(".chart text.start")
        browser.activate("#controls [name=since]", browser.DOWN)
        until(lambda: browser.texts(".chart text.start") not in ([], labels), "an earlier start")
        browser.see(".chart .gap")
    assert browser.driver.current_url.endswith("since=90d")


@pytest.mark.full
def test_the_place_the_search_and_the_focus_last(tree, start_ibmond, open_page):
    daemon = start_ibmond(tree, {"fabric": QUICK})
    browser = open_page(daemon, log_in=False)
    browser.element("[name=user]").send_keys("viewer")
    browser.element("[name=password]").send_keys(PASSWORD)
    browser.driver.execute_script(
        "for (const _ of [1, 2]) document.querySelector('[name=enter]').click()")
    browser.see("#devices")
    assert daemon.redfish.get("/redfish/v1/SessionService/Sessions")["Members@odata.count"] == 1

    browser.activate(f'#devices a[href="#/{tree["leaf1"].context}"]', "")
    wear(tree, daemon)
    until(lambda: browser.texts("#devices tbody th").index("leaf1") > 1, "the rows to move")
    assert browser.driver.switch_to.active_element.text == "leaf1"

    browser.press("/", "cn04", browser.ENTER)
    browser.see("#port", "Port 2", "cn04")
    browser.see("h1", MARKUP)
    assert browser.texts("button.action") == []
    for again in browser.driver.back, browser.driver.refresh:
        again()
        until(lambda: browser.texts("#devices tbody th") == ["cn04"], "the search")
        assert browser.element("#search").get_attribute("value") == "cn04"
    browser.element("#logout").click()
    browser.log_in("viewer", PASSWORD)
    browser.see("#devices", "leaf1")
    assert browser.element("#search").get_attribute("value") == ""

    browser.open(f"#/{tree['leaf1'].context}/{tree['spine1'].context}/1")
    browser.see("#port", "There is no such port")
    for port in range(1, 7):
        tree.hardware("leaf2").set_fan(port, 0)
    browser.open("#/")
    browser.see("#alarms", "The worst 5 of 7")


@pytest.mark.full
def test_a_director_goes_by_its_own_name(start_fabric, start_ibmond, open_page):
    topology = Topology()
    director = systems.cs7510(topology, "core")
    for name, slot in ("cn01", 1), ("cn02", 2):
        topology.link(topology.host(name), 1, *director.front_port(slot, 4))
    fabric = start_fabric(topology, record=False)
    browser = open_page(start_ibmond(fabric, {"fabric": {"interval": "1s"}}))
    browser.open(f"#/{fabric['cn02'].context}")
    assert browser.element("#faceplate a").get_attribute("title").endswith("to core leaf 2, port 4")
    fabric.unlink("cn02")
    browser.see("#device-alarms", "core leaf 2, port 4")
    assert "MF0;" not in browser.texts("#device-alarms")[0]
    browser.open("#/map")
    browser.see(".box", "core", "1 of 2 hosts down")
    assert len(browser.texts(".box")) == 1
