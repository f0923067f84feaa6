"""A running ibsim and its console."""

import os
import re
import select
import signal
from pathlib import Path

from lab import paths
from lab.process import CommandError, Process
from lab.topology import Node, Topology

_PROMPT = b"sim> "
_PATIENCE = 600


class Simulator:
    def __init__(self, topology: Topology, net_file: Path, socket_name: str) -> None:
        self._socket_name = socket_name
        nodes = topology.nodes
        self._process = Process(
            ["ibsim", "-s", "-N", len(nodes) + 1, "-S", len(topology.switches) + 1,
             "-P", sum(node.ports + 1 for node in nodes) + 1, net_file],
            net_file.with_name("ibsim.log"), {"IBSIM_SOCKNAME": socket_name}, console=True)

    def wait_ready(self) -> None:
        self._read_reply()
        # The first prompt comes before the sockets are open, the second after.
        self.console("Attached")

    def stop(self) -> None:
        self._process.stop(signal.SIGKILL)

    def client_env(self, node: Node) -> dict[str, str]:
        """For a program that sees ibsim through ibsim's own library, without the shim."""
        return {"LD_PRELOAD": str(paths.UMAD2SIM), "IBSIM_SOCKNAME": self._socket_name,
                "SIM_HOST": node.sim_id}

    def console(self, command: str) -> str:
        assert self._process.popen.stdin
        self._process.popen.stdin.write(f"{command}\n".encode())
        return self._read_reply()

    def change(self, command: str) -> None:
        """Runs a command that says nothing when it succeeds."""
        if complaint := self.console(command).strip():
            raise CommandError(f"{command}: {complaint}")

    def lid(self, node: Node, port: int) -> int:
        match = re.search(rf"\t\[{port}\]\t.* lid (\d+) ", self.console(f'Dump "{node.sim_id}"'))
        if not match:
            raise ValueError(f"port {port} of {node.name} has no LID")
        return int(match[1])

    def is_active(self, node: Node, port: int) -> bool:
        return bool(re.search(rf"\t\[{port}\]\t.*Active/", self.console(f'Dump "{node.sim_id}"')))

    def free_dead_clients(self) -> None:
        """There are ten slots, and a client that was killed keeps its own."""
        for slot, pid in re.findall(r"Client (\d+): pid (\d+)", self.console("Attached")):
            if not Path(f"/proc/{pid}").exists():
                self.console(f"X {slot}")

    def _read_reply(self) -> str:
        pipe = self._process.popen.stdout
        assert pipe
        reply = b""
        while not reply.endswith(_PROMPT):
            readable, _, _ = select.select([pipe], [], [], _PATIENCE)
            chunk = os.read(pipe.fileno(), 1 << 16) if readable else b""
            if not chunk:
                raise CommandError(f"ibsim does not answer:\n{self._process.output()[-2000:]}")
            reply += chunk
        return reply.removesuffix(_PROMPT).decode(errors="replace")
