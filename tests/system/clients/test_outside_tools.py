"""ibmond as Slurm, Graphviz and snmp_exporter see it."""

import getpass
import json
import re
import shutil
import socket
from urllib.request import ProxyHandler, build_opener

import pytest

from lab import paths
from lab.ports import accepts, free_port
from lab.process import Process, run
from lab.topology import fat_tree
from lab.wait import until
from support import ctl

HOSTILE = 'a"\\&b; Nodes=x #'

SLURM_CONF = """\
ClusterName=lab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port}
SlurmdPort={node_port}
SlurmUser={user}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
StateSaveLocation={folder}
SlurmctldPidFile={folder}/pid
TopologyPlugin=topology/{plugin}
NodeName=cn[01-06] NodeAddr={addresses} State=DOWN
PartitionName=all Nodes=ALL
"""


@pytest.fixture
def tree(start_fabric, make_ibmond):
    fabric = start_fabric(fat_tree(spines=2, leaves=3, hosts_per_leaf=2, ports=8), record=False)
    fabric.set_description("spine2", HOSTILE.encode())
    return fabric, ctl.start(make_ibmond, fabric)


@pytest.mark.full
@pytest.mark.parametrize("plugin, form", [("tree", "slurm"), ("block", "slurm-block")])
def test_slurmctld_puts_each_host_under_its_leaf(plugin, form, tree, new_dir, cleanup):
    plugins = paths.unpacked("slurm-wlm-basic-plugins", paths.LIBRARIES / "slurm-wlm", "test-full")
    if not (plugins / f"topology_{plugin}.so").exists():
        pytest.skip(f"this system's Slurm has no topology/{plugin}")
    folder, port = new_dir("slurm"), free_port()
    folder.mkdir()
    (folder / "topology.conf").write_text(tree[1]("topology", "--format", form).stdout)
    (folder / "slurm.conf").write_text(SLURM_CONF.format(
        host=socket.gethostname().partition(".")[0], port=port, node_port=free_port(),
        user=getpass.getuser(), plugins=plugins, folder=folder, plugin=plugin,
        addresses=",".join(f"127.0.0.{n}" for n in range(1, 7))))
    env = {"SLURM_CONF": str(folder / "slurm.conf"), "LD_LIBRARY_PATH": str(plugins)}
    [program] = paths.unpacked("slurmctld", "usr/sbin", "test-full").glob("slurmctld*")
    slurmctld = Process([program, "-D", "-i"], folder / "log", env)
    cleanup.callback(slurmctld.stop)
    slurmctld.until(lambda: accepts(port), "slurmctld to listen")

    scontrol = paths.unpacked("slurm-client", "usr/bin/scontrol")
    shown = run([scontrol, "show", "topology"], env).stdout
    expected = {"leaf1": "cn[01-02]", "leaf2": "cn[03-04]", "leaf3": "cn[05-06]"}
    if plugin == "tree":
        expected |= {"spine1": "cn[01-06]", "a___b__Nodes_x__": "cn[01-06]"}
    assert dict(re.findall(r"Name=(\S+) .*? Nodes=(\S+)", shown)) == expected


@pytest.mark.full
def test_graphviz_reads_every_node_and_link(tree):
    fabric, ibmonctl = tree
    text = ibmonctl("topology", "--format", "dot").stdout
    graph = json.loads(run(["dot", "-Tjson"], stdin=text).stdout)
    drawn = [step["text"] for node in graph["objects"]
             for step in node["_ldraw_"] if "text" in step]
    assert sorted(drawn) == sorted(HOSTILE if node.name == "spine2" else node.name
                                   for node in fabric.topology.nodes)
    assert len(graph["edges"]) == len(fabric.topology.links)


@pytest.mark.full
def test_snmp_exporter_scrapes_the_mib(tree, new_dir, cleanup, test_data):
    fabric, ibmonctl = tree
    fabric.set_counter("leaf2", 1, "SymbolErrorCounter", 7)
    fabric.set_counter("leaf2", 2, "SymbolErrorCounter", 700)
    until(lambda: ibmonctl.json("alarms"), "an alarm")
    folder, port = new_dir("exporter"), free_port()
    folder.mkdir()
    shutil.copy(paths.ROOT / "packaging/snmp_exporter/generator.yml", folder)
    programs = paths.unpacked("prometheus-snmp-exporter", "usr/bin", "test-full")
    run([programs / "prometheus-snmp-generator", "generate", "-o", "snmp.yml"],
        {"MIBDIRS": f"{paths.ROOT / 'mibs'}:{test_data / 'ietf-mibs'}"}, cwd=folder)
    exporter = Process([programs / "prometheus-snmp-exporter", "--config.file=snmp.yml",
                        f"--web.listen-address=127.0.0.1:{port}"], folder / "log")
    cleanup.callback(exporter.stop)
    exporter.until(lambda: accepts(port), "the exporter to listen")

    text = build_opener(ProxyHandler({})).open(
        f"http://127.0.0.1:{port}/snmp?module=ibmond&target=127.0.0.1:{ibmonctl.daemon.snmp.port}",
        timeout=30).read().decode()
    guid = fabric["leaf2"].context.upper()
    assert re.search(rf'^ibmond\w*SymbolErrors{{\w+="0x{guid}",\w+="leaf2",\w+="1"}} 7$', text,
                     re.MULTILINE)
    assert 'ibmondAlarmKind="link_errors"' in text
