"""A simulated subnet that is up: ibsim, OpenSM, the shim's state and Debian's diagnostic tools."""

import json
import re
import secrets
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from lab import paths, recording, wait
from lab.firmware import Firmware
from lab.machine import GSI_QP, SMP_QP, Adapter, Machine
from lab.mstflint import RegisterRefused
from lab.opensm import OpenSM
from lab.process import Process, run
from lab.rates import Rate
from lab.registers import Register
from lab.simulator import Simulator
from lab.state import State
from lab.topology import AGGREGATION_NODE, Link, Node, NodeRef, Topology, parse, read_text

# See FIRST_ALIAS_LID in shim/subnet.c.
_FIRST_ALIAS_LID = 0x8000


def _first_cabled_host(topology: Topology) -> Node:
    # ibsim attaches its clients to port 1.
    for host in topology.hosts:
        if topology.link_at(host, 1) and host.device_id != AGGREGATION_NODE:
            return host
    raise ValueError("the topology has no host with a cable on port 1")


class Fabric(Firmware):
    """Ready when constructed. Firmware has the methods that change what the nodes answer."""

    def __init__(self, topology: Topology | Path | str, scratch: Path, *,
                 local: NodeRef | None = None, beside: "Fabric | None" = None,
                 multi_plane: bool = False, record: bool = True) -> None:
        """
        local: the host where OpenSM, ibmond and the tools sit; by default the first.
        beside: makes this a further subnet of that fabric's machine, on adapter ibsim1 and so on.
        multi_plane: the adapter refuses SMP agents, and a device smi0 with its GUID takes them.
            Each port of the local host is then a plane, and a port of smi0.
        """
        if isinstance(topology, Topology):
            text = topology.text()
        else:
            text = read_text(Path(topology))
            topology = parse(text)
        scratch.mkdir(parents=True, exist_ok=True)
        self.scratch = scratch
        self.local = _first_cabled_host(topology) if local is None else topology[local]
        self.machine: Machine = beside.machine if beside else Machine(scratch / "machine")
        self.adapter = self.machine.unused_name()
        # The tools have a machine of their own, so they work whatever is done to ibmond's adapter.
        self._tools = Machine(scratch / "tools")
        self._sm: OpenSM | None = None
        self._unplugged: set[Link] = set()

        socket_name = f"iblab-{secrets.token_hex(8)}"
        (scratch / "net.topo").write_text(text)
        with ExitStack() as stack:
            state = State(scratch / "state", topology.nodes, socket_name, self.local)
            stack.callback(state.close)
            super().__init__(topology, state, scratch / "keys")
            self.simulator = Simulator(topology, scratch / "net.topo", socket_name)
            stack.callback(self._kill_sm)
            stack.callback(self.simulator.stop)
            self.simulator.wait_ready()
            self.start_sm()
            self._adapters = self._plug_adapters(multi_plane, record)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> "Fabric":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __getitem__(self, node: NodeRef) -> Node:
        return self.topology[node]

    def stop(self) -> None:
        self._cleanup.close()

    def env(self) -> dict[str, str]:
        """Puts a program on the machine that this fabric's adapter is in."""
        self.simulator.free_dead_clients()
        return self.machine.env()

    def frozen(self, process: Process) -> AbstractContextManager[None]:
        """Suspends a program that runs under the shim, at a moment when it holds no state lock."""
        return process.frozen(outside=self.state.locked())

    def console(self, command: str) -> str:
        """ibsim's console. It knows a node by `sim_id`. Its PerformanceSet has no effect."""
        return self.simulator.console(command)

    def lid(self, node: NodeRef, port: int | None = None) -> int:
        node = self[node]
        if node.is_switch:
            return self.simulator.lid(node, 0)
        return self.simulator.lid(node, port or self.topology.cabled_ports(node)[0])

    def start_sm(self, host: NodeRef | None = None, lids: Mapping[Node, int] | None = None) -> None:
        """Starts OpenSM. It assigns `lids`, and to other nodes the LIDs that they had before."""
        self.stop_sm()
        if lids:
            (self.scratch / "opensm/guid2lid").write_text("".join(
                f"{node.port_guid(1):#018x} {lid:#06x} {lid:#06x}\n\n"
                for node, lid in lids.items()))
        home = self[host or self.local]
        self._sm = OpenSM(self.scratch / "opensm", self.simulator.client_env(home),
                          home.port_guid(1))
        self._sm.wait_subnet_up(self._sm_patience())

    def stop_sm(self) -> None:
        self._kill_sm()
        self.simulator.free_dead_clients()

    def unlink(self, node: NodeRef, port: int | None = None) -> None:
        """Pulls one cable, or all of the node's. Both ends count it in LinkDownedCounter."""
        for link in self._links(node, port) - self._unplugged:
            self.simulator.change(f'Unlink "{link.a.sim_id}"[{link.a_port}]')
            self._unplugged.add(link)
            self.add_to_counter(link.a, link.a_port, "LinkDownedCounter", 1)
            self.add_to_counter(link.b, link.b_port, "LinkDownedCounter", 1)
        self._after_recabling()

    def power_off(self, node: NodeRef) -> None:
        """All its links go down in the same instant, and count nothing. relink() undoes it."""
        self.simulator.change(f'Unlink "{self[node].sim_id}"')
        self._unplugged |= self._links(node, None)
        self._after_recabling()

    def move_cable(self, host: NodeRef, switch: NodeRef, port: int) -> None:
        """Moves a cable. The topology, and so every method that takes a port, keeps the old
        link."""
        self.simulator.change(f'Unlink "{self[host].sim_id}"[1]')
        self.add_cable(switch, port, host, 1)

    def add_cable(self, a: NodeRef, a_port: int, b: NodeRef, b_port: int,
                  rate: Rate | None = None) -> None:
        """Adds a cable between two free ports. The topology is not updated."""
        if rate:
            with self.state.locked():
                self._report_rate(self[a], a_port, rate)
                self._report_rate(self[b], b_port, rate)
        self.console(f'Link "{self[a].sim_id}"[{a_port}] "{self[b].sim_id}"[{b_port}]')
        self._after_recabling()

    def set_guid(self, node: NodeRef, guid: int) -> None:
        """Changes a node's GUID. With another node's, the two also share counters and faults."""
        self.console(f'Guid "{self[node].sim_id}" {guid:#x}')

    def remove_cable(self, node: NodeRef, port: int) -> None:
        """Undoes add_cable()."""
        self.simulator.change(f'Unlink "{self[node].sim_id}"[{port}]')
        self._after_recabling()

    def relink(self, node: NodeRef, port: int | None = None) -> None:
        """The link is in Init until OpenSM gets to it; see wait_active()."""
        for link in self._links(node, port) & self._unplugged:
            self.simulator.change(f'ReLink "{link.a.sim_id}"[{link.a_port}]')
            self._unplugged.remove(link)
        self._after_recabling()

    def wait_active(self, node: NodeRef, port: int) -> None:
        link = self._link(node, port)
        assert self._sm, "only OpenSM makes a link active"
        self._sm.process.until(
            lambda: self.simulator.is_active(link.a, link.a_port)
            and self.simulator.is_active(link.b, link.b_port),
            f"port {port} of {self[node].name} to become active", self._sm_patience())

    def redirect(self, node: NodeRef, *, qp: int = 0x48, other_lid: bool = True,
                 gid_only: bool = False) -> int:
        """The node's counter agent moves to another address. Returns the LID that it names."""
        home = self.lid(node)
        lid = _FIRST_ALIAS_LID + self.state.index(self[node]) if other_lid else home
        if gid_only:
            lid = 0
        for entry in self._edit(node):
            entry.home_lid, entry.redirect_lid, entry.redirect_qp = home, lid, qp
        return lid

    def set_limited_members(self, nodes: Iterable[NodeRef]) -> None:
        """Only these are limited members of the default partition, and two limited members
        exchange nothing but SMPs. OpenSM is exempt."""
        limited = {self[node] for node in nodes}
        with self.state.locked():
            for adapter in self._adapters:
                self.machine.set_port(adapter.name,
                                      {"pkeys/0": "0x7fff" if self.local in limited else "0xffff"})
            self.state.header.local_is_limited = self.local in limited
            for node in self.topology.nodes:
                self.state.node(node).is_limited = node in limited

    def set_adapter_access(self, allowed: bool) -> None:
        """Whether the umad device can be opened, or fails with EACCES."""
        for adapter in self._adapters:
            self.machine.set_access(adapter.name, allowed)

    def remove_adapter(self) -> None:
        """As when the driver is unloaded: the files go, and open handles fail for good."""
        for adapter in self._adapters:
            self.machine.unplug(adapter.name)
        self.reset_adapter()

    def reset_adapter(self) -> None:
        """As when the driver is reloaded between two sweeps: only the open handles fail."""
        self.state.header.generation += 1

    def restore_adapter(self) -> None:
        for adapter in self._adapters:
            self.machine.plug(adapter)

    def mads(self, *, since: float = 0, tools: bool = False) -> list[recording.Mad]:
        """What ibmond sent on this subnet, or with `tools` what tool() sent."""
        path = self.scratch / ("tools.mads" if tools else "machine.mads")
        return [mad for mad in recording.read(path, self.topology) if mad.time >= since]

    def run_tool(self, program: str, *arguments: str | int,
                 check: bool = False) -> CompletedProcess[str]:
        self.simulator.free_dead_clients()
        return run([program, *arguments], self._tools.env(), cwd=self.scratch, check=check,
                   timeout=600)

    def tool(self, program: str, *arguments: str | int) -> str:
        """The output of one of infiniband-diags. Raises CommandError if it fails."""
        return self.run_tool(program, *arguments, check=True).stdout

    def perfquery(self, node: NodeRef, port: int, extended: bool = False,
                  option: str | None = None) -> dict[str, int]:
        """Counters by perfquery's names. `option` picks another attribute, such as --rcverr."""
        options = [option] if option else ["-x"] if extended else []
        output = self.tool("perfquery", *options, self.lid(node, port), port)
        return {name: int(value, 0)
                for name, value in re.findall(r"^(\w+):\.*(\w+)$", output, re.MULTILINE)
                if not name.startswith(("PortSelect", "CounterSelect"))}

    def mstflint_register(self, node: NodeRef, name: str, **indexes: int) -> dict[str, Any]:
        """A register as mstflint's library reads it: see Register.decode(). Or RegisterRefused."""
        request = Register(name).update(indexes)
        self.simulator.free_dead_clients()
        output = run([sys.executable, "-B", "-m", "lab.mstflint", self.lid(node), request.layout.id,
                      bytes(request).hex()],
                     {**self._tools.env(), "PYTHONPATH": str(paths.ROOT / "tests")},
                     cwd=self.scratch).stdout
        result = json.loads(output.splitlines()[-1])
        if "error" in result:
            raise RegisterRefused(f"{name} of {self[node].name}: {result['error']}")
        return Register(name, bytes.fromhex(result["data"])).decode()

    def ibnetdiscover(self) -> Topology:
        """Release 44 is older than XDR, and takes such a link for NDR."""
        return parse(self.tool("ibnetdiscover"))

    def _sm_patience(self) -> float:
        return wait.TIMEOUT + len(self.topology.links) / 25

    def _kill_sm(self) -> None:
        if self._sm:
            self._sm.stop()
            self._sm = None

    def _plug_adapters(self, multi_plane: bool, record: bool) -> list[Adapter]:
        lid = self.lid(self.local, 1)
        adapter = Adapter(self.adapter, self.local, self._link(self.local, 1).rate, lid, lid,
                          self.state.path, self.scratch / "machine.mads")
        for_tools = replace(adapter, name="ibsim0", recording=self.scratch / "tools.mads")
        if record:
            adapter.recording.touch()
            for_tools.recording.touch()
        self._tools.plug(for_tools)

        adapters = [adapter]
        if multi_plane:
            adapters = [replace(adapter, qps=GSI_QP),
                        replace(adapter, name=self.adapter.replace("ibsim", "smi"), qps=SMP_QP,
                                ports=self.local.ports)]
        for each in adapters:
            self.machine.plug(each)
        return adapters

    def _links(self, node: NodeRef, port: int | None) -> set[Link]:
        ports = self.topology.cabled_ports(node) if port is None else [port]
        return {self._link(node, each) for each in ports}

    def _after_recabling(self) -> None:
        down = self._link(self.local, 1) in self._unplugged
        for adapter in self._adapters:
            self.machine.set_port(adapter.name, {
                "state": "1: DOWN" if down else "4: ACTIVE",
                "phys_state": "2: Polling" if down else "5: LinkUp"})
        # ibsim sends a trap only once, and it is lost if its route ran over the same cable.
        if self._sm:
            self._sm.sweep()
