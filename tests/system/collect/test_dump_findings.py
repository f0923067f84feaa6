"""The summary of findings on a real run, against the sample's notes and ibdiagnet's own log."""

import gzip
import json
import re
from collections import defaultdict

import pytest

from lab import paths
from lab.process import run


@pytest.fixture(scope="module")
def folder(test_data):
    return test_data / "samples/ibdiagnet/ndr-2025-03-31"


@pytest.fixture(scope="module")
def result(folder):
    return run([paths.IBMOND, "--ibdiagnet", folder, "--once"])


@pytest.fixture(scope="module")
def checks(result):
    return {each["check"]: each
            for each in json.loads(result.stdout)["fabrics"][0]["findings"]["checks"]}


def places(check):
    return [(each["guid"], each["port"]) for each in check["worst"]]


def test_the_known_faults_come_first_and_reboots_apart(checks):
    assert checks["link_errors"]["count"] == 14
    assert places(checks["link_errors"])[0] == ("5c25730300f3df50", 1)
    assert checks["link_errors"]["worst"][0]["text"] == (
        "SymbolErrors 65535 or more, RXErrors 1436771")
    assert places(checks["link_drops"]) == [("fc6a1c03008a5c00", 27)]
    assert checks["link_drops"]["worst"][0]["text"] == "LinkDowned 102 here and 55 at the far end"
    assert sum("compute" in each["peer"]["name"] for each in checks["restarts"]["worst"]) == 255
    assert places(checks["impossible_counters"]) == [("5c25730300e68e76", 1)]
    assert sum("SymbolErrors" in each["text"]
               for each in checks["saturated_counters"]["worst"]) == 5
    assert [checks[name]["count"] for name in ("slow_links", "hot_chips", "hot_modules")] == [
        0, 0, None]


def test_the_text_ends_what_a_person_sees(result):
    text = result.stderr[result.stderr.index("Findings in"):]
    assert text.startswith("Findings in subnet IB, from ibdiagnet's dump of 2025-03-31T23:43:18")
    assert "lack of current readings: bit_error_rates, hot_modules\n" in text
    assert text.count("\n") < 100


def test_each_finding_of_ibdiagnet_is_reported_or_documented(folder, checks):
    def read(ending):
        return gzip.decompress((folder / f"ibdiagnet2.{ending}.gz").read_bytes()).decode()

    # The log prints five findings of a kind, and counts them all. The db_csv lists them all.
    events = re.findall(r'^\w+,0x(\w+),\w+,\w+,([A-Z_]+),"(.*)"$', read("db_csv"), re.MULTILINE)
    log = read("log")
    stages = re.findall(r"^-I- .+?  +(\d+) +(\d+) *$", log, re.MULTILINE)
    assert len(events) == sum(int(count) for stage in stages for count in stage) == 24
    printed = re.findall(r"^-[WE]- \S+/\S+ - (.*)", log, re.MULTILINE)
    assert len(printed) == 17
    assert {text.replace(",", "-") for text in printed} <= {text for *_, text in events}

    theirs = defaultdict(set)
    for guid, event, _ in events:
        theirs[event].add(guid)
    documented = dict(re.findall(r"^\| `([A-Z_]+)` \| (`\w+`|Not checked)",
                                 (paths.ROOT / "docs/findings.md").read_text(), re.MULTILINE))
    assert set(theirs) <= set(documented)
    reported = {event: {guid for guid, _ in places(checks[check.strip("`")])}
                for event, check in documented.items() if check != "Not checked"}
    assert reported == {event: theirs[event]
                        for event in ("NODE_WRONG_FW_VERSION", "NODE_DUPLICATED_NODE_DESC")}
