"""Query options, the questions that a scheduler asks, and OData's documents."""

import json
from urllib.parse import quote
from xml.etree import ElementTree

from lab.daemon import PASSWORD
from lab.eeprom import sff8636
from lab.topology import Topology, fat_tree
from lab.wait import until
from support.redfish import (CHASSIS, EVENTS, FABRIC, MANAGER, ROOT, crawl, device_uri, links,
                             members, objects_in, oem, oem_schema, port_uri)

ENDPOINTS = f"{FABRIC}/Endpoints"
OFTEN = {"fabric": {"health_interval": "200ms", "cable_interval": "200ms"}}
EDMX = "{http://docs.oasis-open.org/odata/ns/edmx}"
EDM = "{http://docs.oasis-open.org/odata/ns/edm}"


def where(uri, condition, expand="."):
    return f"{uri}?$filter={quote(condition)}&$expand={expand}"


def test_which_endpoints_are_not_healthy(fabric, start_ibmond):
    hardware = fabric.hardware("leaf2")
    redfish = start_ibmond(fabric, OFTEN).redfish

    def wait_unhealthy(expected):
        def causes():
            found = redfish.get(where(ENDPOINTS, "Status/Health ne 'OK'"))["Members"]
            return {oem(each)["HostName"]: [part for part in ("Link", "Cable", "Switch")
                                            if oem(each)[f"{part}Health"] not in ("OK", None)]
                    for each in found if each["Status"]["Conditions"]}

        until(lambda: causes() == expected, f"{expected}")

    until(lambda: not members(redfish, where(ENDPOINTS, "Status/Health ne 'OK'")), "health")
    power = f"{CHASSIS}/{fabric['leaf2'].context}/PowerSubsystem"
    until(lambda: oem(redfish.get(power))["Redundancy"] == "Redundant", "both supplies")
    hardware.set_supply(2, dc_good=False)
    wait_unhealthy({"cn03": ["Switch"], "cn04": ["Switch"]})
    hardware.set_supply(2)
    fabric.unlink("cn04")
    wait_unhealthy({"cn04": ["Link"]})
    fabric.relink("cn04")
    wait_unhealthy({})


def test_a_bad_module_at_the_switch_counts_against_the_endpoint(fabric, start_ibmond):
    fabric.hardware("leaf2").set_cage_budget(1, 1.5)
    fabric.hardware("leaf2").plug(1, sff8636(power_class=6))
    redfish = start_ibmond(fabric, OFTEN).redfish
    until(lambda: [oem(each)["HostName"] for each in redfish.get(where(
        ENDPOINTS, "Status/Health ne 'OK' and Oem/Ibmond/CableHealth ne null"))["Members"]]
        == ["cn03"], "the cable to count")
    endpoint = redfish.get(f"{ENDPOINTS}/{fabric['cn03'].context}-1")
    assert oem(endpoint)["CableHealth"] == endpoint["Status"]["Health"] == "Warning"


def test_the_shortcut_for_host_names_drops_no_match(fabric, start_ibmond):
    redfish = start_ibmond(fabric).redfish
    name = "Oem/Ibmond/HostName"
    for condition, expected in {
        f"{name} eq 'cn02' or {name} eq 'cn04'": ["cn02", "cn04"],
        f"{name} eq 'cn02' or {name} gt 'cn03'": ["cn02", "cn04"],
        f"({name} eq 'cn01' or {name} ge 'cn03') and {name} eq 'cn04'": ["cn04"],
        f"({name} eq 'cn01' or {name} ge 'cn04') and Id ne ''": ["cn01", "cn04"],
        f"not {name} eq 'cn02' and {name} ne null": ["cn01", "cn03", "cn04"],
        f"{name} ge 'cn02' and {name} lt 'cn02/'": ["cn02"],
        f"{name} gt 'cn0' and not ({name} le 'cn030' and Id ne '')": ["cn04"],
        f"{name} eq 'cn0' or {name} eq ''": [],
    }.items():
        for uri in (ENDPOINTS, CHASSIS):
            found = redfish.get(where(uri, condition))["Members"]
            assert [oem(each)["HostName"] for each in found] == expected, (uri, condition)


def test_which_links_a_host_depends_on(start_fabric, start_ibmond, tmp_path):
    topology = Topology()
    hosts = [topology.host(name)
             for name in ("cn01 mlx5_0", "cn01 mlx5_1", "cn011 mlx5_0", "MT4123", "o'b&c+d")]
    leaf = topology.switch("leaf", 8)
    for number, host in enumerate(hosts, 1):
        topology.link(host, 1, leaf, number)
    (tmp_path / "names").write_text(f'{hosts[3].guid:#018x} "cn01 spare"\n')
    redfish = start_ibmond(start_fabric(topology),
                           {"fabric": {"node_name_map": tmp_path / "names"}}).redfish
    expected = [port_uri(leaf, number) for number in (1, 2, 4)]

    found = redfish.get(where(ENDPOINTS, "Oem/Ibmond/HostName eq 'cn01'", "*($levels=2)"))
    assert found["Members@odata.count"] == 3
    far_ends = [oem(each)["Peer"]["Port"] for each in found["Members"]]
    assert [(port["@odata.id"], port["LinkStatus"]) for port in far_ends] == [
        (uri, "LinkUp") for uri in expected]

    cards = redfish.get(where(CHASSIS, "Oem/Ibmond/HostName eq 'cn01'", ".($levels=5)"))
    assert [oem(port)["Peer"]["Port"] for card in cards["Members"]
            for adapter in card["NetworkAdapters"]["Members"]
            for port in adapter["Ports"]["Members"]] == links(*expected)

    assert members(redfish, where(ENDPOINTS, "Oem/Ibmond/HostName eq 'o''b&c+d'")) == [
        f"{ENDPOINTS}/{hosts[4].context}-1"]


def test_all_ports_of_a_switch_with_their_counters(fabric, start_ibmond):
    fabric.set_counter("leaf1", 2, "SymbolErrorCounter", 7)
    redfish, leaf = start_ibmond(fabric).redfish, fabric["leaf1"]
    ports = redfish.get(f"{device_uri(leaf)}/Ports?$expand=.($levels=2)")["Members"]
    assert [port["Id"] for port in ports] == [str(n) for n in range(1, leaf.ports + 1)]
    assert [oem(port["Metrics"])["SymbolErrors"] for port in ports[:2]] == [0, 7]

    def expanded(mode):
        port = redfish.get(f"{port_uri(leaf, 1)}?$expand={mode}")
        near = port["Links"]["ConnectedPorts"][0]
        assert "Id" not in near.get("Metrics", {})
        return "Id" in port["Metrics"], "Id" in near

    assert [expanded(mode) for mode in ".~*"] == [(True, False), (False, True), (True, True)]


def test_filters(fabric, start_ibmond):
    redfish = start_ibmond(fabric).redfish
    ports = f"{device_uri(fabric['leaf1'])}/Ports"
    number = "Location/PartLocation/LocationOrdinalValue"
    for condition, expected in {
        f"{number} lt 3": "12",
        f"{number} le 2.5": "12",
        f"{number} gt 1 and {number} le 3": "23",
        f"{number} ge 2 and not ({number} ge 4)": "23",
        "Id eq '1' or Id eq '2' and Id eq '3'": "1",
        "(Id eq '1' or Id eq '2')and Id ne '1'": "2",
        "Id eq 1 or Id gt null or Missing/Too eq true": "",
        "Missing eq null and Oem/Ibmond/Internal eq false and Id lt '2'": "1",
        f"Links/ConnectedPorts/@odata.id eq '{port_uri(fabric['cn02'], 1)}'": "2",
        "Oem/Ibmond/WidthsSupported eq 4 and Id eq '1'": "1",
        "(" * 16 + "Id eq '1'" + ")" * 16: "1",
    }.items():
        assert members(redfish, where(ports, condition)) == [
            f"{ports}/{each}" for each in expected], condition

    page = redfish.get(f"{ports}?$filter=Id+ne+'1'&$skip=1&$top=1")
    assert (page["Members"], page["Members@odata.count"]) == (
        links(f"{ports}/3"), fabric["leaf1"].ports - 1)

    fabric.unlink("cn04")
    until(lambda: members(redfish, where(EVENTS, "Oem/Ibmond/Event eq 'link_down'")), "the entry")
    assert members(redfish, where(EVENTS, "Oem/Ibmond/Event eq 'fan_failed'")) == []


def test_only(fabric, start_ibmond):
    redfish = start_ibmond(fabric).redfish
    assert redfish.get(f"{ROOT}Managers?only")["@odata.id"] == MANAGER
    assert redfish.get(f"{ENDPOINTS}?only") == redfish.get(ENDPOINTS)


def test_a_large_expansion_comes_in_pages_or_is_refused(start_fabric, start_ibmond):
    fabric = start_fabric(fat_tree(4, 4, 12, ports=36))
    redfish = start_ibmond(fabric).redfish
    condition = "Name ne 'leaf2' and Name ne '&$top=1 %+\u00e9'"
    uri, pages = where(f"{FABRIC}/Switches", condition, "*($levels=5)"), []
    while uri:
        page = redfish.get(uri)
        assert page["Members@odata.count"] == 7
        assert sum("Id" in each for each in objects_in(page)) <= 5000
        pages.append([each["Name"] for each in page["Members"]])
        uri = page.get("Members@odata.nextLink")
    assert len(pages) > 1
    assert sorted(sum(pages, [])) == sorted(
        node.name for node in fabric.topology.nodes if node.is_switch and node.name != "leaf2")

    for uri in (FABRIC, f"{ROOT}Fabrics"):
        response = redfish.request("GET", f"{uri}?$expand=*($levels=6)")
        assert response.status == 507
        assert "5000" in response.json()["error"]["message"]


def test_bad_queries_say_what_is_wrong(start_ibmond):
    redfish = start_ibmond().redfish
    for uri, words in {
        where(CHASSIS, ""): "a property",
        where(CHASSIS, "Id = 1"): "eq, ne, gt, ge, lt or le at byte 4",
        where(CHASSIS, "Id eq OK"): "'text'",
        where(CHASSIS, "Id eq 'open"): "'text'",
        where(CHASSIS, "Id eq 1 Id"): "its end",
        where(CHASSIS, "Id eq 1 and"): "a property",
        where(CHASSIS, "(Id eq 1"): "closing parenthesis",
        where(CHASSIS, "Status.Health eq 'OK'"): "a path with /",
        where(CHASSIS, "contains(Id,'1')"): "not a function",
        where(CHASSIS, "(" * 17 + "Id eq 1" + ")" * 17): "16 deep",
        where(CHASSIS, "not " * 17 + "Id eq 1"): "16 deep",
        where(CHASSIS, f"Id eq '{'x' * 2041}'"): "2048 bytes",
        where(MANAGER, "Id eq 1"): "collection",
        f"{CHASSIS}?$expand": "$levels",
        f"{CHASSIS}?$expand=Members": "$levels",
        f"{CHASSIS}?$expand=.($levels=0)": "1 to 6",
        f"{CHASSIS}?$expand=.($levels=7)": "1 to 6",
        f"{CHASSIS}?$expand=.($levels=": "1 to 6",
        f"{CHASSIS}?$top=1&$top=2": "once",
        f"{CHASSIS}?only=foo": "no value",
        f"{CHASSIS}?only&$top=1": "no other option",
        f"{MANAGER}?only": "collection",
        f"{ROOT}$metadata?$expand=.": "resource",
    }.items():
        response = redfish.request("GET", uri)
        assert response.status == 400, uri
        assert words in response.json()["error"]["message"], uri
    assert members(redfish, where(CHASSIS, f"Id eq '{'x' * 2040}'")) == []


def test_expanding_the_open_root_needs_a_login(start_ibmond):
    redfish = start_ibmond().redfish
    assert redfish.login(None).get(ROOT)["ProtocolFeaturesSupported"]["ExpandQuery"]["Levels"]
    assert redfish.login(None).request("GET", f"{ROOT}?$expand=*").status == 401
    assert redfish.get(f"{ROOT}?$expand=*")["Managers"]["Members"] == links(MANAGER)


def test_queries_show_no_more_than_the_user_may_read(start_ibmond):
    admin = start_ibmond().redfish.login("admin", PASSWORD)
    viewer = admin.login("viewer", PASSWORD)
    sessions, accounts = f"{ROOT}SessionService/Sessions", f"{ROOT}AccountService/Accounts"
    login = json.dumps({"UserName": "operator", "Password": PASSWORD})
    assert admin.login(None).request("POST", sessions, body=login).status == 201

    def names(redfish, uri):
        return {each["UserName"] for each in objects_in(redfish.get(uri)) if "UserName" in each}

    for uri in (f"{ROOT}?$expand=*($levels=4)", f"{sessions}?only",
                *(where(each, "UserName eq 'operator'") for each in (sessions, accounts))):
        assert "operator" in names(admin, uri), uri
        assert names(viewer, uri) <= {"viewer"}, uri
    assert viewer.get(where(accounts, "RoleId eq 'Operator'"))["Members@odata.count"] == 0


def xml_at(redfish, uri):
    response = redfish.request("GET", uri, headers={"Accept": "application/xml"})
    assert response.status == 200
    assert response.headers["Content-Type"].startswith("application/xml")
    return ElementTree.fromstring(response.body)


def test_odata_documents_describe_what_is_served(fabric, start_ibmond, test_data):
    redfish = start_ibmond(fabric).redfish
    stranger = redfish.login(None)
    assert {each["url"] for each in stranger.get(f"{ROOT}odata")["value"]} == {
        ROOT, *(value["@odata.id"] for value in redfish.get(ROOT).values()
                if isinstance(value, dict) and "@odata.id" in value)}

    metadata = xml_at(stranger, f"{ROOT}$metadata")
    files = {include.get("Namespace"): reference.get("Uri")
             for reference in metadata.iter(f"{EDMX}Reference") for include in reference}
    used = {each["@odata.type"][1:].rpartition(".")[0]
            for each in objects_in(list(crawl(redfish).values())) if "@odata.type" in each}
    assert used <= files.keys()
    assert next(metadata.iter(f"{EDM}EntityContainer")).get("Extends").rpartition(".")[0] in files
    for namespace, uri in files.items():
        if "dmtf.org" in uri:
            text = (test_data / "redfish/csdl" / uri.rpartition("/")[2]).read_text()
            assert f'Namespace="{namespace}"' in text

    own = {each.get("Name"): [inner.get("Name") for inner in each if inner.get("Name")]
           for each in xml_at(redfish, files["Ibmond.v1_0_0"]).iter(f"{EDM}ComplexType")}
    assert own == {"Counts": [], **{name: definition["required"] for name, definition
                                    in oem_schema(redfish)["definitions"].items()}}


def test_select_keeps_the_named_properties(fabric, start_ibmond):
    redfish = start_ibmond(fabric).redfish
    uri = device_uri(fabric["leaf1"])
    whole = redfish.get(uri)
    identity = {name: whole[name] for name in ("@odata.id", "@odata.type")}
    assert redfish.get(ROOT)["ProtocolFeaturesSupported"]["SelectQuery"]
    assert redfish.get(f"{uri}?$select=Name,Status/State,NoSuchProperty") == {
        **identity, "Name": "leaf1", "Status": {"State": "Enabled"}}
    for overlapping in ("Links,Links/Chassis", "Links/Chassis,Links", "Links/*"):
        assert redfish.get(f"{uri}?$select={overlapping}") == {**identity, "Links": whole["Links"]}

    page = redfish.get(f"{ENDPOINTS}?$expand=.&$top=3&$select=Members/Oem/Ibmond/HostName")
    assert page["Members@odata.count"] == 4 and "Name" not in page
    assert [set(each) for each in page["Members"]] == [{"@odata.id", "@odata.type", "Oem"}] * 3
    assert [oem(each)["HostName"] for each in page["Members"]] == ["cn01", "cn02", "cn03"]

    for wrong in ("", "Name,", "Status//State", "Name(x)", "/".join("a" * 17)):
        refusal = redfish.request("GET", f"{uri}?$select={wrong}")
        assert refusal.status == 400, wrong
