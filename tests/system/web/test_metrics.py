"""/metrics, against perfquery, promtool and a real Prometheus."""

import gzip
import json
import re
import shutil

import pytest

from lab import paths, phy
from lab.daemon import PASSWORD, password_hash
from lab.demo.site import DIRECTOR, Site
from lab.eeprom import sff8636
from lab.management import Director
from lab.ports import free_port
from lab.process import Process, run
from lab.sysfs import GUID, add_adapter
from lab.topology import fat_tree
from lab.wait import until

RULES = paths.ROOT / "packaging/prometheus"
RULE_TESTS = paths.ROOT / "tests/system/web/prometheus_rules.yml"
MANUAL = paths.ROOT / "docs/prometheus.md"
# Slow enough that nothing goes stale on a busy machine.
QUICK = {"fabric": {"interval": "1s", "health_interval": "1s", "cable_interval": "1s"}}
LABEL = r'(\w+)="((?:[^"\\]|\\.)*)"'


def program(name):
    return paths.unpacked("prometheus", f"usr/bin/{name}")


class Scrape:
    def __init__(self, daemon, query=""):
        response = daemon.redfish.request("GET", f"/metrics{query}")
        assert response.status == 200, response
        self.text = response.body.decode()
        self.helps = dict(re.findall(r"^# HELP (\w+) (.*)$", self.text, re.MULTILINE))
        self.samples = []
        for name, labels, value in re.findall(r"^(\w+)(\{.*\})? (\S+)$", self.text, re.MULTILINE):
            labels = {key: re.sub(r"\\(.)", r"\1", text) for key, text in re.findall(LABEL, labels)}
            self.samples.append((name, labels, int(value) if value.isdigit() else float(value)))

    def find(self, metric, **wanted):
        return [(labels, value) for name, labels, value in self.samples
                if name == f"ibmond_{metric}"
                and all(labels.get(key) == str(text) for key, text in wanted.items())]

    def value(self, metric, **wanted):
        found = self.find(metric, **wanted)
        assert len(found) <= 1
        return found[0][1] if found else None

    def check(self):
        result = run([program("promtool"), "check", "metrics"], stdin=self.text)
        assert result.stdout + result.stderr == ""
        series = [(name, frozenset(labels.items())) for name, labels, _ in self.samples]
        assert len(set(series)) == len(series) > 0
        assert set(self.helps) == {name for name, _ in series}


def scrape_until(daemon, condition, what):
    return until(lambda: condition(scrape := Scrape(daemon)) and scrape, what)


def test_counters_agree_with_perfquery(fabric, start_ibmond):
    fabric.set_agent(None, "64-bit-errors", qp1_dropped=True)
    fabric.scatter_counters()
    daemon = start_ibmond(fabric, QUICK)
    scrape = scrape_until(daemon, lambda s: s.find("port_transmit_head_of_queue_discards_total",
                                                   device="leaf2", port=8), "the details")
    expected = {**fabric.perfquery("leaf2", 8, extended=True),
                **fabric.perfquery("leaf2", 8, option="--rcverr"),
                **fabric.perfquery("leaf2", 8, option="--xmtdisc")}
    # Each help text starts with perfquery's name for the counter.
    served = {re.match(r"\w+", scrape.helps[name])[0]: value
              for name, labels, value in scrape.samples
              if re.fullmatch("ibmond_port_.*_total", name)
              and (labels["guid"], labels["port"]) == (fabric["leaf2"].context, "8")}
    for words in ("PortXmitData", "PortRcvData"):
        expected[words] *= 4
    assert len(served) == 32 and len(set(served.values())) > 20
    assert served == {name: expected[name] for name in served}
    scrape.check()


def test_links_hardware_and_cables(fabric, start_ibmond):
    hardware = fabric.hardware("leaf1")
    hardware.set_temperature(0, 61.125)
    hardware.set_temperature(1, -4.5, name="ambient")
    hardware.set_fan(2, 8765)
    hardware.set_supply(1, watts=123)
    hardware.plug(2, sff8636(serial="SN-42", length=30, rx_mw=(0.8, 0.0123, 0, 1)))
    hardware.set_bit_error_rates(2, raw=(3, 8), effective=(15, 17))
    daemon = start_ibmond(fabric, QUICK)
    scrape = scrape_until(daemon, lambda s: s.find("cable_receive_power_watts") and s.find(
        "sensor_fan_rpm") and s.find("port_raw_bit_error_ratio", port=2), "the registers")
    scrape.check()

    def values(metric, **labels):
        return [value for _, value in scrape.find(metric, device="leaf1", **labels)]

    assert sorted(values("sensor_temperature_celsius")) == [-4.5, 61.125]
    assert 8765 in values("sensor_fan_rpm") and 123 in values("sensor_power_watts")
    assert values("part_state", kind="supply") == [1, 1]
    assert values("cable_receive_power_watts") == [0.0008, 0.0000123, 0, 0.001]
    assert values("cable_voltage_volts") == [3.3] and values("cable_length_meters") == [30]
    assert values("cable_info", port=2, serial="SN-42") == [1]
    assert values("port_raw_bit_error_ratio", port=2) == [3e-8]
    assert values("port_effective_bit_error_ratio", port=2) == [15e-17]
    assert values("port_state") == [1, 1, 4, 4, 4, 4, 4, 1]
    assert values("port_rate_bytes_per_second") == [100e9 / 8] * 3
    assert values("port_info", port=8, peer_device="spine1", peer_port=1,
                  lid=fabric.lid("leaf1")) == [1]
    assert scrape.value("source_links", source="IB") == len(fabric.topology.links)
    assert 0 < scrape.value("source_mads_sent_total", source="IB") <= len(fabric.mads())
    for metric in ("source_sweep_duration_seconds", "source_data_age_seconds"):
        assert scrape.value(metric, source="IB") >= 0


def test_what_is_not_known_is_left_out(fabric, start_ibmond):
    daemon = start_ibmond(fabric)

    def counts(scrape, switch):
        return scrape.find("port_receive_bytes_total", device=switch, port=8)

    first = scrape_until(daemon, lambda s: counts(s, "leaf2"), "the counters")
    assert first.find("sensor_temperature_celsius") == []

    fabric.silence("leaf2", mads="perf")
    scrape = scrape_until(daemon, lambda s: not counts(s, "leaf2") and counts(s, "leaf1")
                          and s.find("port_state", device="leaf2", port=8), "stale counters to go")
    assert (scrape.value("source_mad_timeouts_total", source="IB")
            > first.value("source_mad_timeouts_total", source="IB"))

    fabric.remove_adapter()
    scrape = scrape_until(daemon, lambda s: not s.find("port_state") and
                          s.value("source_fresh", source="IB") == 0, "the links to go stale")
    assert len(scrape.find("port_info")) == len(first.find("port_info"))
    assert scrape.value("source_data_age_seconds", source="IB") > 3 * 0.2
    assert not scrape.find("source_links") and not scrape.find("device_reachable", device="leaf1")
    scrape.check()


def test_a_name_stays_one_label(fabric, start_ibmond):
    name = 'a\\",x="1"} 7 \\n é\\'
    fabric.set_description("leaf2", name.encode())
    scrape = Scrape(start_ibmond(fabric))
    assert scrape.value("device_info", guid=fabric["leaf2"].context, device=name) == 1
    assert scrape.value("port_info", device="spine1", peer_device=name) == 1
    scrape.check()


def test_a_compute_node(tmp_path, start_ibmond):
    add_adapter(tmp_path / "sys", files={"ports/1/hw_counters/out_of_buffer": 9})
    host = {"sysfs_root": tmp_path / "sys", "interval": "1m"}
    scrape = Scrape(start_ibmond(None, {"host": host}))
    port = {"guid": f"{GUID:016x}", "port": 1}
    assert scrape.value("port_transmit_bytes_total", **port) == 400
    assert scrape.value("port_symbol_errors_total", **port) == 5
    assert scrape.value("port_receive_bytes_total", **port) is None
    assert scrape.value("port_driver_statistic", name="out_of_buffer", **port) == 9
    assert scrape.value("chip_info", adapter="mthca0", firmware="3.5.0") == 1
    assert scrape.find("source_mads_sent_total") == []
    scrape.check()


def test_logins_methods_and_the_switch(start_ibmond):
    daemon = start_ibmond()
    client = daemon.redfish
    for stranger in (client.login(None), client.login("viewer", "wrong")):
        response = stranger.request("GET", "/metrics")
        assert response.status == 401 and b"ibmond_" not in response.body
    response = client.login("viewer", PASSWORD).request("GET", "/metrics")
    assert response.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert b"\nibmond_build_info{" in response.body
    assert client.request("HEAD", "/metrics").status == 200
    assert client.request("POST", "/metrics").status == 405
    for query in ("collect[]=nothing", "collect[]", "collect=agent"):
        response = client.request("GET", f"/metrics?{query}")
        assert response.status == 400 and b"one of: agent alarms" in response.body

    daemon.reload({"redfish": {"metrics": False}})
    until(lambda: client.request("GET", "/metrics").status == 404, "/metrics to go")


def test_many_pieces_gzip_and_groups(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(4, 8, 16))
    daemon = start_ibmond(fabric, {"fabric": {"interval": "1m"}})
    query = "?collect[]=traffic&collect%5B%5D=links&collect[]=errors"
    plain = Scrape(daemon, query)
    plain.check()
    assert len(plain.text) > 500_000 and not plain.find("build_info")
    assert len(plain.find("port_receive_bytes_total")) >= 2 * len(fabric.topology.links)

    def ask(encodings):
        return daemon.redfish.request("GET", f"/metrics{query}",
                                      headers={"Accept-Encoding": encodings})

    packed = ask("br, gzip;q=0.5")
    assert packed.headers["Content-Encoding"] == "gzip"
    assert gzip.decompress(packed.body).decode() == plain.text
    assert ask("gzip;q=0").body.decode() == plain.text


def test_promtool_on_the_rules():
    rules = (RULES / "ibmond.rules.yml").read_text()
    alerts = set(re.findall(r"- alert: (\w+)", rules))
    assert alerts == set(re.findall(r"alertname: (\w+)", RULE_TESTS.read_text()))
    assert f"SUCCESS: {len(alerts)} rules found" in run(
        [program("promtool"), "check", "rules", "--lint-fatal", RULES / "ibmond.rules.yml"]).stdout
    assert "SUCCESS" in run([program("promtool"), "test", "rules", RULE_TESTS]).stdout


@pytest.mark.full
def test_a_director(start_fabric, start_ibmond, new_dir, cleanup):
    site = Site()
    fabric = start_fabric(site.topology, record=False)
    site.fit_out(fabric)
    director = cleanup.enter_context(Director(new_dir("director"), DIRECTOR))
    daemon = start_ibmond(fabric, {"fabric": {"interval": "1s"},
                                   **director.section(site.director.guid, interval="5s")})
    scrape = scrape_until(daemon, lambda s: s.find("alarm", kind="cable_over_budget")
                          and s.find("part_state", device=DIRECTOR, kind="supply"), "the hardware")
    scrape.check()
    assert scrape.value("device_info", guid=site.director.context, kind="director") == 1
    assert len(scrape.find("part_state", device=DIRECTOR, kind="supply")) == 6
    assert len(scrape.find("chip_info", chassis=DIRECTOR)) == len(site.director.chips)
    assert len(scrape.find("port_info", chassis=DIRECTOR, internal="false")) == 324


class Prometheus:
    """Set up with the manual's own configuration."""

    def __init__(self, scratch, daemon):
        scratch.mkdir()
        (scratch / "ibmond.password").write_text(f"{PASSWORD}\n")
        shutil.copy(daemon.redfish.certificate, scratch / "ibmond.crt")
        shutil.copy(RULES / "ibmond.rules.yml", scratch)
        config = re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        config = config.replace("fabric1:8443", f"127.0.0.1:{daemon.redfish.port}")
        (scratch / "prometheus.yml").write_text(
            re.sub(r"\b\d+s\b", "1s", config) + "global:\n  evaluation_interval: 1s\n")
        self.port = free_port()
        self.process = Process(
            [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data",
             f"--web.listen-address=127.0.0.1:{self.port}"], scratch / "log")
        self.process.until(lambda: "ready to receive" in self.process.output(), "Prometheus")

    def query(self, expression):
        answer = run(["curl", "--disable", "--silent", "--max-time", 30, "--data-urlencode",
                      f"query={expression}", f"http://127.0.0.1:{self.port}/api/v1/query"]).stdout
        return json.loads(answer)["data"]["result"]

    def wait(self, expression):
        return self.process.until(lambda: self.query(expression), expression)


@pytest.mark.full
def test_a_real_prometheus(fabric, make_ibmond, new_dir, cleanup):
    daemon = make_ibmond(fabric)
    with open(daemon.sections["redfish"]["users_file"], "a") as users:
        users.write(f"prometheus:{password_hash(PASSWORD)}:ReadOnly\n")
    fabric.set_counter("leaf2", 1, "SymbolErrorCounter", 7)
    fabric.set_traffic("leaf2", 1, 1e9)
    daemon.start()
    prometheus = Prometheus(new_dir("prometheus"), daemon)
    cleanup.callback(prometheus.process.stop)

    prometheus.wait('ibmond_port_symbol_errors_total{device="leaf2",port="1"} == 7')
    assert prometheus.query("ALERTS") == []
    examples = re.search(r"```promql\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1].split("\n\n")
    for example in examples:
        prometheus.wait(example)

    fabric.unlink("leaf2", 8)
    firing = 'ALERTS{alertname="IbmondAlarm",alertstate="firing",device="leaf2"}'
    [alert] = prometheus.wait(firing)
    assert (alert["metric"]["kind"], alert["metric"]["severity"]) == ("device_unreachable",
                                                                      "critical")
    fabric.relink("leaf2", 8)
    prometheus.wait(f"absent({firing})")
    daemon.kill()
    prometheus.wait('ALERTS{alertname="IbmondDown"}')


@pytest.mark.full
def test_every_panel_of_the_dashboards_has_data(fabric, make_ibmond, new_dir, cleanup):
    """Grafana itself is not run, so this says nothing of how they look."""
    hardware = fabric.hardware("leaf2")
    hardware.plug(1, sff8636())
    hardware.set_fan(1, 0)
    hardware.phy(1).set_fec(phy.RS_544_PLR)
    fabric.set_traffic("leaf2", 1, 1e9)
    daemon = make_ibmond(fabric, QUICK)
    with open(daemon.sections["redfish"]["users_file"], "a") as users:
        users.write(f"prometheus:{password_hash(PASSWORD)}:ReadOnly\n")
    daemon.start()
    prometheus = Prometheus(new_dir("prometheus"), daemon)
    cleanup.callback(prometheus.process.stop)
    values = {"instance": f"127.0.0.1:{daemon.redfish.port}", "device": "leaf2", "port": "1",
              "__rate_interval": "1m", "__range": "1h"}

    def answer(query):
        hardware.phy(1).receive(1e15, [1] * 4, effective=1, symbol=1, bins={1: 1})
        return prometheus.query(re.sub(r"\$(\w+)", lambda name: values[name[1]], query))

    boards = [json.loads(path.read_text()) for path in (RULES.parent / "grafana").iterdir()]
    assert len(boards) == 4
    for board in boards:
        for variable in board["templating"]["list"][1:]:
            query, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            until(lambda: values[label] in [row["metric"][label] for row in answer(query)], query)
        for target in (target for panel in board["panels"] for target in panel["targets"]):
            labels = until(lambda: answer(target["expr"]), target["expr"])[0]["metric"]
            assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= labels.keys()
