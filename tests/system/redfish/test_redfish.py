"""The Redfish tree and protocol, as curl sees them."""

import json
import tarfile

import pytest

from lab.fleet import COUNTERS, from_perfquery
from lab.topology import fat_tree
from lab.wait import until
from lab.sysfs import add_adapter, add_ipoib, colons
from support.redfish import (CHASSIS, FABRIC, ROOT, Bundle, crawl, device_uri, links, members,
                             objects_in, oem, oem_errors, oem_schema, port_uri, status_of)

UNATTACHED = 0x0002C90300112230


def endpoint_uri(node):
    return f"{FABRIC}/Endpoints/{node.context}-1"


def counters(metrics):
    values = {**metrics, **metrics["Networking"], **oem(metrics)}
    return {name: values[name] for name in COUNTERS}


@pytest.fixture
def bundle(test_data):
    return Bundle(test_data / "redfish/json-schema")


@pytest.fixture
def sysfs(tmp_path, fabric):
    """The adapter that the subnet is read through, and one that is on no subnet."""
    root, local = tmp_path / "sys", fabric.local
    add_adapter(root, "mlx5_7", local.guid, "mlx5_core", files={
        "board_id": "MT_0000000001", "hw_counters/lifespan": 10, "hw_counters/bad_doorbells": 2,
        "ports/1/hw_counters/out_of_sequence": 7})
    add_ipoib(root, "ib7", 12, local.port_guid(1), mode="connected")
    add_adapter(root, "rocep1", UNATTACHED, files={"ports/1/link_layer": "Ethernet"})
    return root


def start_eventful(fabric, sysfs, start_ibmond):
    """A daemon with a value for every property: traffic, a full counter and a lost host."""
    fabric.scatter_counters()
    fabric.set_counter("leaf1", 1, "SymbolErrorCounter", 65535)
    fabric.set_traffic("leaf1", 1, 1e9)
    redfish = start_ibmond(fabric, {"host": {"sysfs_root": sysfs}}).redfish
    fabric.unlink("cn04")
    until(lambda: oem(redfish.get(device_uri(fabric["cn04"])))["Reachability"] == "Unreachable",
          "cn04 to be missed")
    until(lambda: oem(redfish.get(port_uri(fabric["leaf1"], 1) + "/Metrics"))["VirtualLanes"],
          "the virtual lanes")
    return redfish


def test_every_resource_validates(fabric, sysfs, start_ibmond, bundle, test_data):
    for name in ("hfi1", "mlx4-counters-ext-and-i40iw", "mlx5-hw-counters", "qib-qle7340"):
        with tarfile.open(test_data / f"samples/sysfs/{name}.tar.gz") as archive:
            archive.extractall(sysfs.parent)
    resources = crawl(start_eventful(fabric, sysfs, start_ibmond))

    assert {port_uri(node, number) + "/Metrics" for node in fabric.topology.nodes
            for number in range(1, node.ports + 1)} <= resources.keys()
    assert {"qib0", "mlx4_0", "hfi1_0", "mlx5_0"} <= {
        each.get("Device") for each in objects_in(list(resources.values()))}
    for uri, resource in resources.items():
        assert bundle.errors(resource) == [], uri
        assert bundle.allows_uri(resource), uri
        assert not any("" in each.values() for each in objects_in(resource)), uri

    # Check that the validator can fail.
    port = resources[port_uri(fabric["leaf1"], 1)]
    assert bundle.errors({**port, "LinkStatus": "Up"})
    assert bundle.errors({**port, "Status": {"Health": "Unknown"}})


def test_oem_payloads_match_the_served_schema(fabric, sysfs, start_ibmond):
    redfish = start_eventful(fabric, sysfs, start_ibmond)
    schema = oem_schema(redfish)
    payloads = [oem(resource) for resource in crawl(redfish).values() if "Oem" in resource]
    for payload in payloads:
        assert oem_errors(schema, payload) == []

    port = oem(redfish.get(port_uri(fabric["leaf1"], 1)))
    assert oem_errors(schema, {**port, "Undeclared": 1})
    assert oem_errors(schema, {**port, "LID": "1"})
    assert oem_errors(schema, {**port, "Peer": {"Name": "cn01"}})


def test_counters_equal_perfquery(fabric, start_ibmond):
    fabric.set_agent(None, "64-bit-errors", qp1_dropped=True)
    fabric.scatter_counters()
    redfish = start_ibmond(fabric).redfish
    for node, number in ((fabric["spine1"], 2), (fabric["leaf2"], 1), (fabric["cn03"], 1)):
        theirs = {}
        for option in ("-x", "--rcverr", "--xmtdisc", "--vlopdata"):
            theirs.update(fabric.perfquery(node, number, option=option))
        uri = port_uri(node, number) + "/Metrics"
        until(lambda: oem(redfish.get(uri))["VirtualLanes"], "the slower counters")
        until(lambda: counters(redfish.get(uri)) == from_perfquery(theirs), f"{uri} to agree")
        for lane in oem(redfish.get(uri))["VirtualLanes"]:
            assert lane["RXBytes"] == 4 * theirs[f"PortVLOpData{lane['VL']}"]


def test_links_are_those_of_the_topology(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(1, 2, 1, ports=4, rate="4xEDR", host_rate="4xQDR"))
    redfish = start_ibmond(fabric).redfish
    spine, leaf, host = fabric["spine1"], fabric["leaf2"], fabric["cn02"]

    subnet = oem(redfish.get(FABRIC))
    assert (subnet["SwitchCount"], subnet["AdapterCount"], subnet["LinkCount"]) == (3, 2, 4)
    assert subnet["SubnetManager"]["PortGUID"] == colons(fabric.local.port_guid(1))
    assert subnet["SubnetManager"]["State"] == "Master"
    assert members(redfish, f"{FABRIC}/Endpoints") == [
        endpoint_uri(node) for node in fabric.topology.hosts]
    assert redfish.get(device_uri(leaf))["Links"]["Endpoints"] == links(endpoint_uri(host))

    uplink = redfish.get(port_uri(leaf, 4))
    assert (uplink["PortType"], uplink["ActiveWidth"], uplink["CurrentSpeedGbps"]) == (
        "InterswitchPort", 4, 103.125)
    assert uplink["Links"]["ConnectedSwitchPorts"] == links(port_uri(spine, 2))
    assert uplink["Links"]["ConnectedSwitches"] == links(device_uri(spine))

    downlink = redfish.get(port_uri(leaf, 1))
    assert (downlink["PortType"], oem(downlink)["Speed"], oem(downlink)["DataRateGbps"]) == (
        "UpstreamPort", "QDR", 32)
    assert downlink["Links"]["ConnectedPorts"] == links(port_uri(host, 1))

    endpoint = redfish.get(endpoint_uri(host))
    assert endpoint["Links"] == {"LocalPorts": links(port_uri(host, 1)),
                                 "ConnectedPorts": links(port_uri(leaf, 1))}
    assert endpoint["Identifiers"][0]["DurableName"] == host.port_guid(1).to_bytes(8).hex(":")
    assert oem(endpoint)["LID"] == fabric.lid(host)

    uncabled = redfish.get(port_uri(leaf, 2))
    assert uncabled["Status"] == {"State": "StandbyOffline", "Health": "OK", "Conditions": []}
    assert (uncabled["CurrentSpeedGbps"], oem(uncabled)["Peer"]) == (None, None)
    assert "ActiveWidth" not in uncabled


def test_a_pulled_cable_shows_at_both_ends(fabric, start_ibmond):
    redfish = start_ibmond(fabric).redfish
    leaf, host = fabric["leaf2"], fabric["cn03"]

    def wait_endpoint(state, health):
        until(lambda: status_of(redfish.get(endpoint_uri(host)))
              == {"State": state, "Health": health}, f"the endpoint to be {state}")

    wait_endpoint("Enabled", "OK")
    fabric.unlink(host)
    wait_endpoint("UnavailableOffline", "Warning")
    port = redfish.get(port_uri(leaf, 1))
    assert port["LinkStatus"] == "NoLink"
    # A host's link is only a notice.
    notice, = until(lambda: redfish.get(port_uri(leaf, 1))["Status"]["Conditions"], "the notice")
    assert (oem(notice)["Event"], notice["Severity"]) == ("link_down", "OK")
    assert status_of(port) == {"State": "UnavailableOffline", "Health": "OK"}
    assert port["Links"]["ConnectedPorts"] == []
    assert oem(port)["Peer"]["Port"] == {"@odata.id": port_uri(host, 1)}
    assert status_of(redfish.get(device_uri(leaf))) == {
        "State": "Enabled", "Health": "OK", "HealthRollup": "OK"}
    until(lambda: redfish.get(port_uri(host, 1) + "/Metrics")["RXBytes"] is None,
          "the lost host's counters to be withheld")

    fabric.relink(host)
    wait_endpoint("Enabled", "OK")


def test_a_blocked_collector_says_why(fabric, start_ibmond):
    fabric.set_adapter_access(False)
    redfish = start_ibmond(fabric, wait_sweep=False).redfish
    until(lambda: oem(redfish.get(FABRIC))["Collector"]["Problem"], "the cause")
    subnet = redfish.get(FABRIC)
    assert (subnet["Status"]["State"], subnet["Status"]["Health"]) == (None, "Critical")
    assert (oem(subnet)["Collector"]["Collecting"], oem(subnet)["LinkCount"]) == (False, None)


def test_a_local_adapter_is_served_once_from_the_host(fabric, sysfs, start_ibmond):
    fabric.set_counter(fabric.local, 1, "SymbolErrorCounter", 900)
    redfish = start_ibmond(fabric, {"host": {"sysfs_root": sysfs}}).redfish
    local = fabric.local
    assert sorted(members(redfish, CHASSIS)) == [
        *(f"{CHASSIS}/{guid:016x}"
          for guid in sorted([UNATTACHED, *(node.guid for node in fabric.topology.nodes)])),
        f"{CHASSIS}/host"]

    adapter = redfish.get(device_uri(local))
    assert adapter["Controllers"][0]["FirmwarePackageVersion"] == "3.5.0"
    assert (adapter["Model"], oem(adapter)["Local"]["Device"]) == ("MT23108", "mlx5_7")
    assert oem(redfish.get(adapter["Metrics"]["@odata.id"]))["HardwareCounters"][
        "bad_doorbells"] == 2

    port = redfish.get(port_uri(local, 1))
    assert port["Links"]["ConnectedSwitchPorts"] == links(port_uri(fabric["leaf1"], 1))
    assert port["Links"]["AssociatedEndpoints"] == links(endpoint_uri(local))
    assert oem(port)["IPoIBInterfaces"] == [{
        "Name": "ib7", "IfIndex": 12, "PKey": "0xffff", "Child": False, "ConnectedMode": True,
        "Address": (sysfs / "class/net/ib7/address").read_text().strip()}]

    metrics = redfish.get(port["Metrics"]["@odata.id"])
    assert (metrics["TXBytes"], metrics["RXBytes"], oem(metrics)["SymbolErrors"]) == (400, None, 5)
    assert oem(metrics)["HardwareCounters"] == {"out_of_sequence": 7}


def test_a_stand_in_is_an_id_but_not_a_guid(tmp_path, start_ibmond):
    (add_adapter(tmp_path, "hfi1_0") / "node_guid").unlink()
    redfish = start_ibmond(None, {"host": {"sysfs_root": tmp_path}}).redfish
    _, chassis = members(redfish, CHASSIS)
    resources = crawl(redfish)
    identifier = chassis.rpartition("/")[2]
    assert oem(resources[f"{chassis}/NetworkAdapters/{identifier}"])["NodeGUID"] is None
    assert colons(int(identifier, 16)) not in json.dumps(resources)


def test_no_hardware_gives_empty_collections(start_ibmond):
    ibmond = start_ibmond()
    resources = crawl(ibmond.redfish)
    for name in ("Cables", "Chassis", "Fabrics", "SessionService/Sessions"):
        collection = resources[ROOT + name]
        assert (collection["Members"], collection["Members@odata.count"]) == ([], 0)

    ibmond.stop()
    ibmond.start()
    assert ibmond.redfish.get(ROOT)["UUID"] == resources[ROOT]["UUID"] is not None


def test_a_hostile_description_stays_text(fabric, start_ibmond):
    fabric.set_description("leaf2", b'"},"Id":"x\\\r\n\x1b[2J\xff<script>%s%n\xc3\xa9')
    redfish = start_ibmond(fabric).redfish
    text = '"},"Id":"x\\???[2J?<script>%s%n\u00e9'

    response = redfish.request("GET", device_uri(fabric["leaf2"]))
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert (response.json()["Name"], response.json()["Id"]) == (text, fabric["leaf2"].context)
    assert redfish.get(port_uri(fabric["leaf2"], 1))["Name"] == f"{text} port 1"
    assert oem(redfish.get(endpoint_uri(fabric["cn03"])))["Peer"]["Name"] == text


def test_headers_and_head(start_ibmond):
    redfish = start_ibmond().redfish.login(None)
    assert redfish.get("/redfish") == {"v1": ROOT}
    get, head = (redfish.request(method, "/redfish/v1") for method in ("GET", "HEAD"))
    version = get.json()["@odata.type"][1:].rpartition(".")[0]
    for response in (get, head):
        assert response.status == 200
        assert response.headers["Content-Type"] == "application/json; charset=utf-8"
        assert response.headers["Content-Length"] == str(len(get.body))
        assert response.headers["OData-Version"] == "4.0"
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Allow"] == "GET, HEAD"
        assert response.headers["Link"].endswith(f"/{version}.json>; rel=describedby")


def test_the_system_says_that_it_offers_no_boot_override(start_ibmond):
    """DMTF's use-case checker wants both properties, and tries PXE unless the lists exclude it."""
    redfish, uri = start_ibmond().redfish, f"{ROOT}Systems/host"
    assert redfish.get(uri)["Boot"] == {
        "BootSourceOverrideEnabled": "Disabled",
        "BootSourceOverrideEnabled@Redfish.AllowableValues": ["Disabled"],
        "BootSourceOverrideTarget": "None",
        "BootSourceOverrideTarget@Redfish.AllowableValues": ["None"]}
    change = json.dumps({"Boot": {"BootSourceOverrideTarget": "Pxe"}})
    assert redfish.request("PATCH", uri, body=change).status == 405


def test_refusals_are_those_of_the_base_registry(start_ibmond, bundle, test_data):
    redfish = start_ibmond().redfish
    registry = test_data / "redfish/registries/Base.1.22.1.json"
    messages = json.loads(registry.read_text())["Messages"]
    responses = [
        (401, redfish.login(None).request("GET", CHASSIS)),
        (404, redfish.request("GET", f"{CHASSIS}/%ff%0a")),
        (405, redfish.request("POST", CHASSIS, body="{}")),
        (405, redfish.request("BREW", ROOT)),
        (406, redfish.request("GET", ROOT, headers={"Accept": "text/html"})),
        (412, redfish.request("GET", ROOT, headers={"OData-Version": "4.1"})),
        (501, redfish.request("GET", f"{CHASSIS}?$orderby=Name")),
        (400, redfish.request("GET", f"{CHASSIS}?$skip=-1")),
        (400, redfish.request("GET", f"{ROOT}?$top=1")),
    ]
    for status, response in responses:
        assert response.status == status
        assert status != 405 or response.headers["Allow"] == "GET, HEAD"
        assert bundle.errors(response.json(), "redfish-error.v1_0_2") == []
        info, = response.json()["error"]["@Message.ExtendedInfo"]
        message = messages[info["MessageId"].removeprefix("Base.1.22.")]
        assert len(info["MessageArgs"]) == message["NumberOfArgs"]
        assert info["MessageSeverity"] == message["MessageSeverity"]
