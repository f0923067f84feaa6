"""Runs the unit tests of congestion and routes on real topologies and forwarding tables."""

import re

import pytest

from lab import paths
from lab.process import run
from lab.rates import SPEEDS
from lab.topology import parse, read_text

ADAPTER = re.compile(r'Ca\s+\d+ "H-(\w+)"')
ADAPTER_PORT = re.compile(r"\[(\d+)\]\(.*# lid (\d+) ")
TABLE = re.compile(r"Unicast lids .* guid 0x(\w+) ")
ENTRY = re.compile(r"0x(\w{4}) (\d{3}) ")


def network_lines(samples, name):
    """In the format of read_line() in network.c."""
    topo = samples / "topologies" / name
    topology = parse(read_text(topo))
    index = {node.guid: number for number, node in enumerate(topology.nodes)}
    for node in topology.nodes:
        yield "N", 2 if node.is_switch else 1, node.ports
    for link in topology.links:
        yield ("C", index[link.a.guid], link.a_port, index[link.b.guid], link.b_port, link.width,
               1 + list(SPEEDS).index(link.speed))
    tables = samples / "routes" / f"{topo.stem}.lfts.gz"
    if not tables.exists():
        return
    for line in topo.read_text().splitlines():
        if match := ADAPTER.match(line):
            adapter = index[int(match[1], 16)]
        elif match := ADAPTER_PORT.match(line):
            yield "L", adapter, match[1], match[2]
    for line in read_text(tables).splitlines():
        if match := TABLE.match(line):
            switch = index[int(match[1], 16)]
        elif match := ENTRY.match(line):
            yield "E", switch, int(match[1], 16), int(match[2])


@pytest.fixture
def run_on(test_data, tmp_path):
    def run_program(program, name, **variables):
        network = tmp_path / "network"
        network.write_text("".join(" ".join(map(str, line)) + "\n"
                                   for line in network_lines(test_data / "samples", name)))
        (tmp_path / "empty").mkdir()
        result = run([paths.require(paths.BUILD / "unit" / program, "make unit-tests")],
                     {"IBMOND_TEST_NETWORK": str(network), **variables}, cwd=tmp_path / "empty",
                     check=False, timeout=1000)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run_program


@pytest.mark.parametrize("name, scenes", [
    ("sx6036-fdr10.topo", 30),
    ("qlogic12800-director.topo", 30),
    pytest.param("voltaire4036-infiniscale3.topo", 30, marks=pytest.mark.full),
    pytest.param("is5600-three-directors.topo", 15, marks=pytest.mark.full),
    pytest.param("more/quantum2-ndr.topo", 30, marks=pytest.mark.full),
])
def test_planted_roots_are_found(run_on, name, scenes):
    output = run_on("test_congestion_trees", name, IBMOND_TEST_SCENES=str(scenes))
    assert f"\n0 of {scenes} scenes wrong" in output


# From samples/routes/SOURCES.md.
@pytest.mark.parametrize("name, counts", [
    ("qlogic12800-director.topo", "1: 4660; 3: 74020; no entry: 0; wrong: 0; busiest: 332"),
    ("voltaire4036-infiniscale3.topo",
     "1: 2410; 2: 1518; 3: 4978; 4: 3150; 5: 2040; 6: 1404; no entry: 0; wrong: 0; busiest: 2646"),
    ("more/truescale-edge-core.topo", "1: 1575; 3: 5430; no entry: 2095; wrong: 20;"),
])
def test_paths_of_real_forwarding_tables(run_on, name, counts):
    assert f"paths by switches crossed: {counts}" in run_on("test_tracer", name)
