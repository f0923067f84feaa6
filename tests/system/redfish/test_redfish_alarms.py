"""The logs, their messages, and the manager's actions."""

import json
import re
from datetime import datetime

import pytest

from lab import paths
from lab.daemon import PASSWORD
from lab.process import run
from lab.wait import until
from support.redfish import (ALARMS, CHASSIS, EVENTS, FABRIC, MANAGER, ROOT, Bundle, act, crawl,
                             device_uri, members, objects_in, oem, oem_errors, oem_schema, port_uri)

SILENCE = {"Devices": "cn[001-500]", "Duration": "PT2H"}


@pytest.fixture
def bundle(test_data):
    return Bundle(test_data / "redfish/json-schema")


def own_registry(redfish):
    """ibmond's message registry, found through the service root as a client would find it."""
    file, = members(redfish, redfish.get(ROOT)["Registries"]["@odata.id"])
    return redfish.get(redfish.get(file)["Location"][0]["Uri"])


def definitions(redfish, test_data):
    """Every message of DMTF's registries and of ibmond's, by MessageId."""
    registries = [json.loads((test_data / f"redfish/registries/{name}.json").read_text())
                  for name in ("Base.1.22.1", "Environmental.1.4.0", "Fabric.1.0.3", "Power.1.2.0",
                               "ResourceEvent.1.4.3")]
    return {f"{each['RegistryPrefix']}.{each['RegistryVersion'].rpartition('.')[0]}.{key}": message
            for each in (*registries, own_registry(redfish))
            for key, message in each.get("Messages", {}).items()}


def text_by_registry(known, payload):
    message, arguments = known[payload["MessageId"]], payload["MessageArgs"]
    assert len(arguments) == message["NumberOfArgs"], payload
    for argument, kind in zip(arguments, message.get("ParamTypes", [])):
        assert kind == "string" or re.fullmatch(r"-?\d+(\.\d+)?", argument), payload
    return re.sub(r"%(\d)", lambda mark: arguments[int(mark[1]) - 1], message["Message"])


def silences(redfish):
    return oem(redfish.get(MANAGER))["Silences"]


def conditions(resource):
    return [oem(condition)["AlarmId"] for condition in resource["Status"]["Conditions"]]


def wait_entry(redfish, log, event):
    return until(lambda: [entry for entry in redfish.get(log)["Members"]
                          if oem(entry)["Event"] == event], f"{event} in {log}")[0]


def test_every_message_is_that_of_its_registry(start_ibmond, bundle, test_data, tmp_path):
    run([paths.require(paths.BUILD / "unit/test_redfish_alarms", "make unit-tests")], cwd=tmp_path)
    entries = json.loads((tmp_path / "entries.json").read_text())
    redfish = start_ibmond().redfish
    known, schema = definitions(redfish, test_data), oem_schema(redfish)
    registry = own_registry(redfish)
    assert bundle.errors(registry) == []

    for entry in entries:
        assert entry["Message"] == text_by_registry(known, entry)
    used = {entry["MessageId"]: entry for entry in entries}
    for entry in used.values():
        assert bundle.errors(entry) == oem_errors(schema, oem(entry)) == []
    assert {name.partition(".")[0] for name in used} == {
        "Environmental", "Fabric", "Ibmond", "Power"}
    assert {f"Ibmond.1.0.{key}" for key in registry["Messages"]} <= used.keys()
    # No two events share a key.
    assert len(registry["Messages"]) == 2 * len({oem(entry)["Alarm"] for entry in entries}) + 1


def test_the_tree_validates_with_alarms_active(fabric, start_ibmond, bundle, test_data):
    leaf, host = fabric["leaf2"], fabric["cn03"]
    hardware = fabric.hardware(leaf)
    ibmond = start_ibmond(fabric, {"fabric": {"health_interval": "200ms"}})
    redfish, chassis = ibmond.redfish, f"{CHASSIS}/{leaf.context}"
    until(lambda: oem(redfish.get(f"{chassis}/PowerSubsystem"))["Redundancy"] == "Redundant",
          "both supplies")
    assert act(redfish, "Silence", {**SILENCE, "Devices": "leaf1"}).status == 200
    fabric.unlink(host)
    hardware.set_fan(3, 0)
    hardware.set_supply(2, dc_good=False)
    down, fan, spare = (wait_entry(redfish, ALARMS, event)
                        for event in ("link_down", "fan_failed", "redundancy_lost"))

    resources = crawl(redfish)
    known, schema = definitions(redfish, test_data), oem_schema(redfish)
    for uri, resource in resources.items():
        assert bundle.errors(resource) == [], uri
        assert bundle.allows_uri(resource), uri
        for each in objects_in(resource):
            assert "Ibmond" not in each or oem_errors(schema, each["Ibmond"]) == [], uri
            assert "MessageId" not in each or each["Message"] == text_by_registry(known, each)

    for entry, origin, *others in (
            (down, port_uri(leaf, 1), port_uri(host, 1), device_uri(leaf), device_uri(host)),
            (fan, f"{chassis}/ThermalSubsystem/Fans/3", f"{chassis}/ThermalSubsystem"),
            (spare, f"{chassis}/PowerSubsystem")):
        assert entry["Links"]["OriginOfCondition"] == {"@odata.id": origin}
        for uri in (origin, *others, chassis, FABRIC):
            assert entry["Id"] in conditions(resources[uri]), uri
        ibmond.wait_log(entry["Id"])
    assert down["MessageId"] == "Fabric.1.0.UpstreamLinkDropped"
    assert fan["MessageId"] == "Environmental.1.4.FanFailed"
    assert conditions(resources[device_uri(fabric["leaf1"])]) == []

    fabric.relink(host)
    raised, cleared = (wait_entry(redfish, EVENTS, event) for event in ("link_down", "link_up"))
    assert oem(raised)["AlarmId"] == oem(cleared)["AlarmId"] == down["Id"]
    assert int(raised["Id"]) < int(cleared["Id"])
    until(lambda: redfish.request("GET", down["@odata.id"]).status == 404, "the alarm to go")


def test_a_silence_is_listed_until_it_is_removed_or_expires(start_ibmond):
    ibmond = start_ibmond()
    redfish = ibmond.redfish.login("operator", PASSWORD)
    assert redfish.get(MANAGER)["Actions"]["Oem"] == {
        f"#Ibmond.{name}": {"target": f"{MANAGER}/Actions/Oem/Ibmond.{name}"}
        for name in ("Silence", "Unsilence", "Forget", "Accept", "Replace", "Dump", "ReadDump",
                     "TracePath", "ReadPath")}
    made = act(redfish, "Silence", {**SILENCE, "Alarms": ["link_*", "congestion"], "Port": 1,
                                    "Comment": '"},%s\n<b>\u00e9'}).json()
    silence, = silences(redfish)
    left = (datetime.fromisoformat(silence.pop("ExpiryTime"))
            - datetime.fromisoformat(redfish.get(MANAGER)["DateTime"]))
    assert left.total_seconds() == pytest.approx(7200, abs=60)
    assert silence == {"Id": made["Id"], "Devices": "cn[001-500]", "Alarms": "link_*,congestion",
                       "Port": 1, "Comment": '"},%s?<b>\u00e9', "Author": "operator"}
    ibmond.wait_log(f"operator added silence {made['Id']} for PT2H")

    assert act(redfish, "Unsilence", made).status == 204
    assert silences(redfish) == []
    ibmond.wait_log(f"operator removed silence {made['Id']}")
    assert act(redfish, "Unsilence", made).status == 404

    assert act(redfish, "Silence", {**SILENCE, "Duration": "PT0.2S"}).status == 200
    until(lambda: not silences(redfish), "the silence to expire")


def test_a_lost_device_can_be_forgotten(fabric, start_ibmond):
    ibmond = start_ibmond(fabric)
    redfish, uri = ibmond.redfish.login("operator", PASSWORD), device_uri(fabric["cn04"])
    fabric.unlink("cn04")
    down = wait_entry(redfish, ALARMS, "link_down")
    until(lambda: oem(redfish.get(uri))["Reachability"] == "Unreachable", "cn04 to be missed")
    assert act(redfish, "Forget", {"Device": "cn04"}).status == 204
    ibmond.wait_log(f"operator asked to forget cn04: guid {fabric['cn04'].context}")
    assert oem(wait_entry(redfish, EVENTS, "alarm_withdrawn"))["AlarmId"] == down["Id"]
    until(lambda: redfish.request("GET", uri).status == 404, "cn04 to go")
    assert uri not in crawl(redfish)


def test_actions_need_an_operator_and_a_post(start_ibmond):
    redfish = start_ibmond().redfish
    for name in ("Silence", "Unsilence", "Forget", "Accept", "Dump", "ReadDump", "TracePath",
                 "ReadPath"):
        assert act(redfish.login(None), name, SILENCE).status == 401
        response = act(redfish.login("viewer", PASSWORD), name, SILENCE)
        assert (response.status, response.json()["error"]["code"]) == (
            403, "Base.1.22.InsufficientPrivilege")
    response = redfish.request("GET", f"{MANAGER}/Actions/Oem/Ibmond.Silence")
    assert (response.status, response.headers["Allow"]) == (405, "POST")

    admin, page = redfish.login("admin", PASSWORD), {"Origin": redfish.url}
    assert act(admin, "Silence", SILENCE, headers=page).status == 415
    assert act(admin, "Silence", " " * 70000, headers={"Expect": "100-continue"}).status == 413
    assert silences(redfish) == []
    # A body of this size arrives in several pieces.
    assert act(admin, "Silence", " " * 60000 + json.dumps(SILENCE),
               headers={**page, "Content-Type": "application/json;charset=utf-8"}).status == 200


def test_bad_actions_are_refused_by_the_base_registry(fabric, start_ibmond, bundle, test_data):
    for name in ("cn03", "cn04"):
        fabric.set_description(name, f"twin {name}".encode())
    redfish = start_ibmond(fabric).redfish.login("operator", PASSWORD)
    known = definitions(redfish, test_data)
    for name, body, status, key in [
        ("Reboot", {}, 404, "ResourceMissingAtURI"),
        ("Silence", "", 400, "MalformedJSON"),
        ("Silence", '{"Devices": "\udcff"}', 400, "MalformedJSON"),
        ("Silence", '{"Port": 1, "Port": 2}', 400, "MalformedJSON"),
        ("Silence", {**SILENCE, "Devices": "a\0b"}, 400, "MalformedJSON"),
        ("Silence", [], 400, "UnrecognizedRequestBody"),
        ("Silence", {"Devices": "*"}, 400, "ActionParameterMissing"),
        ("Silence", {**SILENCE, "port": 1}, 400, "ActionParameterUnknown"),
        ("Silence", {**SILENCE, "Port": "1"}, 400, "ActionParameterValueTypeError"),
        ("Silence", {**SILENCE, "Alarms": []}, 400, "ActionParameterValueTypeError"),
        ("Silence", {**SILENCE, "Devices": ["a", 1]}, 400, "ActionParameterValueTypeError"),
        ("Silence", {**SILENCE, "Port": 257}, 400, "ActionParameterValueOutOfRange"),
        ("Silence", {**SILENCE, "Devices": "cn[1-"}, 400, "ActionParameterValueFormatError"),
        ("Silence", {**SILENCE, "Devices": "c" * 256}, 400, "StringValueTooLong"),
        ("Silence", {**SILENCE, "Alarms": "link_dwon"}, 400, "ActionParameterValueNotInList"),
        ("Silence", {**SILENCE, "Duration": "2h"}, 400, "ActionParameterValueFormatError"),
        ("Silence", {**SILENCE, "Duration": "PT0S"}, 400, "ActionParameterValueOutOfRange"),
        ("Silence", {**SILENCE, "Duration": "P400D"}, 400, "ActionParameterValueOutOfRange"),
        ("Unsilence", {"Id": "x"}, 404, "ResourceNotFound"),
        ("Forget", {"Device": "cn99"}, 404, "ResourceNotFound"),
        ("Forget", {"Device": fabric["leaf1"].context}, 409, "ResourceInUse"),
        ("Forget", {"Device": "leaf1", "Port": 1}, 409, "ResourceInUse"),
        ("Accept", {"Device": "leaf1", "Port": 200}, 404, "ResourceNotFound"),
        ("Accept", {"Device": "twin"}, 400, "ActionParameterValueConflict"),
    ]:
        response = act(redfish, name, body)
        info, = response.json()["error"]["@Message.ExtendedInfo"]
        assert (response.status, info["MessageId"]) == (status, f"Base.1.22.{key}"), body
        assert bundle.errors(response.json(), "redfish-error.v1_0_2") == []
        assert "%" not in text_by_registry(known, info)
        assert info["MessageSeverity"] == known[info["MessageId"]]["MessageSeverity"]
    assert silences(redfish) == []
    assert act(redfish, "Accept", {"Device": "twin cn03"}).status == 204
