"""The status page: what is served, and what a user of Chromium sees."""

import re
import signal
from urllib.parse import quote

import pytest

from lab import paths, systems
from lab.daemon import PASSWORD
from lab.eeprom import sff8636
from lab.formats.cables import full_dump
from lab.sysfs import GUID, add_adapter
from lab.topology import Topology, fat_tree
from lab.wait import until

QUICK = {"fabric": {"health_interval": "500ms", "cable_interval": "1s"}}
MARKUP = "<img src=x onerror=alert(1)></a><script>alert(2)</script>&amp;\"'"
# WebDriver's codes.
TAB, ENTER, RIGHT, DOWN = "\ue004", "\ue007", "\ue014", "\ue015"


def test_the_files_are_public_and_the_fabric_is_not(start_ibmond):
    daemon = start_ibmond()
    stranger = daemon.redfish.login(None)
    files = list((paths.ROOT / "web/page").iterdir())
    assert len(files) > 5
    for file in files:
        path = "/" if file.suffix == ".html" else f"/status/{file.name}"
        response = stranger.request("GET", path)
        assert (response.status, response.body) == (200, file.read_bytes())
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and not re.search(r"unsafe|\*|:", policy)
    for name in ("summary", "devices", "device?id=host", "port", "../metrics", "nothing.js"):
        assert stranger.request("GET", f"/status/{name}").status == 401
    assert daemon.redfish.request("POST", "/").status == 405

    daemon.reload({"redfish": {"status_page": False}})
    until(lambda: daemon.redfish.request("GET", "/").status == 404, "the page to go")
    assert daemon.redfish.request("GET", "/status/summary").status == 404
    assert daemon.redfish.request("GET", "/metrics").status == 200


def test_searching_and_paging(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(2, 4, 16))
    client = start_ibmond(fabric, {"fabric": {"interval": "1m"}}).redfish

    def names(query):
        return [device["name"] for device in client.get(f"/status/devices?{query}")["devices"]]

    switches = ["leaf1", "leaf2", "leaf3", "leaf4", "spine1", "spine2"]
    assert names("") + names("page=1") == switches + [f"cn{n:02}" for n in range(1, 65)]
    assert names("page=18446744073709551615") == names("page=1") and names("page=x") == names("")
    assert names("kind=switches") == switches and names("kind=adapters&search=leaf") == []
    assert names("search=SPINE") == ["spine1", "spine2"]
    assert names(f"search=0x{fabric['cn07'].guid:x}") == ["cn07"]
    assert "leaf3" in names(f"search={fabric.lid('leaf3')}")
    assert names(f"search={quote(MARKUP)}%ff") == []
    guid = fabric["leaf1"].context
    for query in ("device", "device?id", "device?id=0x1", f"port?guid={guid}",
                  f"port?guid={guid}&port=37", f"port?guid={guid}&port={2**32 + 1}"):
        assert client.request("GET", f"/status/{query}").status == 404


def port(name, state=""):
    return f'#faceplate a[aria-label^="{name}: {state}"]'


def open_device(browser, name):
    browser.element("#search").send_keys(name)
    until(lambda: browser.texts("#devices tbody th") == [name], f"the search to find {name}")
    browser.element("#devices tbody a").click()
    browser.see("h1", name)


@pytest.mark.full
def test_logging_in_and_out(start_ibmond, open_page):
    daemon = start_ibmond()
    browser = open_page(daemon, log_in=False)

    def sessions():
        return daemon.redfish.get("/redfish/v1/SessionService/Sessions")["Members@odata.count"]

    browser.log_in("viewer", "wrong")
    browser.see("#login-problem", "The name or the password is wrong.")
    browser.log_in("viewer", PASSWORD)
    browser.see("#health", "OK")
    browser.driver.refresh()
    browser.see("#logout", "viewer")
    assert sessions() == 1
    browser.element("#logout").click()
    browser.see("#login")
    until(lambda: sessions() == 0, "the session to end")
    assert browser.texts("#health .badge") == []


@pytest.mark.full
def test_a_fault_arrives_at_an_open_switch(fabric, start_ibmond, open_page):
    hardware = fabric.hardware("leaf2")
    hardware.set_temperature(0, 61.5)
    hardware.plug(1, sff8636(serial="SN-42"))
    hardware.set_bit_error_rates(1, raw=(2, 8), effective=(3, 14))
    fabric.set_agent("leaf2", "64-bit-errors")
    fabric.set_counter("leaf2", 1, "PortCountersExtended.PortRcvPkts", 2**60 + 1)
    fabric.set_traffic("leaf2", 2, 100e9 / 8 * 0.9)
    browser = open_page(start_ibmond(fabric, QUICK))
    browser.see("#tiles section", "SWITCHES 3")
    open_device(browser, "leaf2")
    browser.see("#hardware li", "61.5 °C")
    assert len(browser.texts("#faceplate a")) == 8

    browser.element(port("port 1", "up")).click()
    browser.see("#port", "cn03, port 1", "4x EDR, 100 Gb/s", "SN-42", "Link up", "2.0e-8",
                "Light in")
    browser.see("#port dl div", f"RXFrames {fabric.perfquery('leaf2', 1, True)['PortRcvPkts']:,}")

    fabric.unlink("leaf2", 1)
    hardware.set_supply(2, dc_good=False)
    browser.see(port("port 1", "down"), "✕")
    browser.see("#device-alarms", "leaf2 port 1", "is down")
    browser.see("#hardware li", "supply 2", "Failed")
    browser.see("#health", "Warning")
    assert browser.driver.switch_to.active_element == browser.element(port("port 1"))

    fabric.relink("leaf2", 1)
    hardware.set_supply(2)
    browser.see(port("port 1", "up"))
    browser.see("#health", "OK")
    browser.element("#colouring").send_keys("By load")
    browser.see(port("port 2") + ".load5", "%")
    browser.element("#port dd a").click()
    browser.see("h1", "cn03")


@pytest.mark.full
def test_markup_from_devices_stays_text(fabric, start_ibmond, open_page):
    fabric.set_description("leaf2", MARKUP.encode())
    fabric.hardware("spine1").plug(2, sff8636(vendor="<b>bold</b>"))
    browser = open_page(start_ibmond(fabric, QUICK))

    def see_as_text(selector, text=MARKUP):
        browser.see(selector, text)
        assert browser.driver.find_elements("css selector", "main img, main script, dd b") == []

    see_as_text("#devices th")
    open_device(browser, "spine1")
    assert browser.element(port("port 2")).get_attribute("title").endswith(f"to {MARKUP}")
    browser.element(port("port 2")).click()
    see_as_text("#port", "<b>bold</b>")
    see_as_text("#port a")
    browser.element("#port a").click()
    see_as_text("h1")
    fabric.unlink("leaf2", 1)
    see_as_text("#device-alarms")


@pytest.mark.full
def test_stale_data_and_a_lost_daemon(fabric, start_ibmond, open_page):
    daemon = start_ibmond(fabric)
    browser = open_page(daemon)
    open_device(browser, "leaf2")

    fabric.remove_adapter()
    browser.see("#banner", "stale", "fabric IB")
    browser.see(port("port 1", "unknown"), "?")
    fabric.restore_adapter()
    browser.see(port("port 1", "up"))
    until(lambda: not browser.texts("#banner"), "the banner to go")

    daemon.process.popen.send_signal(signal.SIGSTOP)
    try:
        browser.see("#banner", "ibmond does not answer", "What you see is from")
        browser.see("#health", "Unknown")
    finally:
        daemon.process.popen.send_signal(signal.SIGCONT)
    browser.see("#health", "OK")

    daemon.stop()
    browser.see("#banner", "ibmond does not answer")
    daemon.start()
    browser.see("#login-problem", "The session has ended")
    browser.log_in("viewer", PASSWORD)
    browser.see("h1", "leaf2")


@pytest.mark.full
def test_a_director_by_keyboard(start_fabric, start_ibmond, open_page):
    topology = Topology()
    director = systems.cs7510(topology, "core")
    topology.link(topology.host("cn01"), 1, *director.front_port(1, 4))
    fabric = start_fabric(topology, record=False)
    browser = open_page(start_ibmond(fabric, {"fabric": {"interval": "1s"}}))

    browser.press("/", "core")
    until(lambda: browser.texts("#devices tbody th") == ["core"], "the search")
    browser.press(TAB, TAB, ENTER)
    browser.see("h1", "core")
    assert len(browser.texts("#faceplate a")) == 324
    browser.press(TAB, TAB, TAB, RIGHT, DOWN, ENTER)
    browser.see("#port", "Leaf 1, port 4", "cn01")

    link = next(link for link in topology.links if link.internal)
    fabric.unlink(link.a, link.a_port)
    until(lambda: len(browser.texts("#faceplate a.down")) == 2, "both ends of the internal link")
    browser.element("#internal").click()
    until(lambda: len(browser.texts("#faceplate a")) == 27 * 36, "every port")


@pytest.mark.full
def test_a_compute_node(tmp_path, start_ibmond, open_page):
    add_adapter(tmp_path / "sys")
    browser = open_page(start_ibmond(None, {"host": {"sysfs_root": tmp_path / "sys"}}))
    browser.element("#devices tbody a").click()
    browser.element(port("mthca0/1", "up")).click()
    browser.see("#port", "4x SDR", "SymbolErrors 5", "TXBytes 400")
    assert browser.driver.current_url.endswith(f"#/host/{GUID:016x}/1")
    browser.open("#/0123456789abcdef")
    browser.see("h1", "There is no such device")


@pytest.mark.full
def test_the_page_asks_a_busy_daemon_again(fabric, start_ibmond, open_page):
    browser = open_page(start_ibmond(fabric))
    outcome = browser.driver.execute_async_script("""
        const real = window.fetch;
        let refusals = 0;
        window.fetch = (path, options) => (path.includes("search=leaf1") && !refusals++
          ? Promise.resolve(new Response("", { status: 503, headers: { "Retry-After": "1" } }))
          : real(path, options));
        import("./status/api.js").then((api) => api.read("devices", { search: "leaf1" }))
          .then((list) => [refusals, list.count], String).then(arguments[0]);""")
    assert outcome == [2, 1]


@pytest.mark.full
def test_every_view_says_that_it_shows_a_dump(start_ibmond, open_page, tmp_path):
    browser = open_page(start_ibmond(None, {"host": None, "fabric": full_dump(tmp_path)}))
    browser.see("#dumps", "Not live: fabric IB is from ibdiagnet's dump of 20", "with cables of 20")
    browser.see("#findings", "Ports with signal errors: 1",
                "Unknown: bit error rates, hot chips, mixed firmware")
    browser.element("#findings summary").click()
    browser.see("#findings li", "dumped port 1: SymbolErrors 30")
    browser.element("#findings li a").click()
    browser.see("#port", "Port 1")
    browser.see("#dumps", "Not live")
