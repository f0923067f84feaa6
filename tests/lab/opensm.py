"""OpenSM on the simulator, and the checks that keep it off any real fabric."""

import re
import signal
from collections.abc import Mapping
from pathlib import Path

from lab import paths
from lab.process import Process, run

# Nothing here may touch the machine's own OpenSM files. Link speeds stay as the topology has them.
_OPTIONS = """\
log_file {scratch}/opensm.log
dump_files_dir {scratch}
partition_config_file {scratch}/partitions.conf
qos_policy_file {scratch}/absent
prefix_routes_file {scratch}/absent
per_module_logging_file {scratch}/absent
force_log_flush TRUE
force_link_speed 0
force_link_speed_ext 0
force_link_width 0
fdr10 0
sweep_interval 10
transaction_timeout 1000
"""


class UnsafeLab(Exception):
    """OpenSM might see something other than the simulator, so it was not started."""


def check_isolation(opensm: Path, env: Mapping[str, str], port_guid: int, scratch: Path,
                    ibstat: str | Path = "ibstat") -> None:
    """Raises UnsafeLab unless a program run with `env` sees the simulated port and no other."""
    # In this mode the loader lists the libraries and never runs the program.
    loaded = run([opensm], {**env, "LD_TRACE_LOADED_OBJECTS": "1"}, check=False)
    if not re.search(r"^\s*\S*/libumad2sim\.so \(0x", loaded.stdout, re.MULTILINE):
        raise UnsafeLab(f"the simulator's library is not loaded into OpenSM: {loaded.stderr}")

    seen = run([ibstat], env, cwd=scratch, check=False)
    adapters = re.findall(r"^\S+ '(.*)'$", seen.stdout, re.MULTILINE)
    if adapters != ["ibsim0"] or "type: simulator" not in seen.stdout:
        raise UnsafeLab(f"the adapters in sight are {adapters}, not the simulator's alone")
    guids = [int(guid, 16) for guid in re.findall(r"Port GUID: (\S+)", seen.stdout)]
    if guids != [port_guid]:
        raise UnsafeLab(f"the simulated port is not {port_guid:#018x}:\n{seen.stdout}")


class OpenSM:
    def __init__(self, scratch: Path, env: Mapping[str, str], port_guid: int,
                 options: str = "") -> None:
        scratch.mkdir(exist_ok=True)
        program = paths.unpacked("opensm", "usr/sbin/opensm")
        env = {**env, "OSM_CACHE_DIR": str(scratch), "OSM_TMP_DIR": str(scratch)}
        check_isolation(program, env, port_guid, scratch)

        self._log = scratch / "opensm.log"
        self._log.write_text("")
        (scratch / "partitions.conf").write_text("Default=0x7fff : ALL=full;\n")
        (scratch / "opensm.conf").write_text(_OPTIONS.format(scratch=scratch) + options)
        self.process = Process([program, "-F", scratch / "opensm.conf", "-g", hex(port_guid)],
                               scratch / "output.log", env)

    def wait_subnet_up(self, timeout: float) -> None:
        self.process.until(lambda: b"SUBNET UP" in self._log.read_bytes(),
                           "OpenSM to bring the subnet up", timeout)

    def sweep(self) -> None:
        self.process.popen.send_signal(signal.SIGHUP)

    def stop(self) -> None:
        # An orderly exit takes seconds and saves nothing that the lab needs.
        self.process.stop(signal.SIGKILL)
