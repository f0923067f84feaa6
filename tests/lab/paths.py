"""Where the programs and libraries of the lab are."""

import os
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("IBMOND_BUILD", "build")
IBMOND = BUILD / "ibmond"
SHIM = BUILD / "libiblab.so"

LIBRARIES = Path("usr/lib") / str(sysconfig.get_config_var("MULTIARCH"))
UMAD2SIM = Path("/") / LIBRARIES / "umad2sim/libumad2sim.so"
MSTFLINT_LIBRARY = Path("/") / LIBRARIES / "mstflint/python_tools/cmtcr.so"
REGISTER_DATABASE = Path("/usr/share/mstflint/prm_dbs/switch/ext/register_access_table.adb")


def unpacked(package: str, member: str | Path, level: str = "test") -> Path:
    """A file of a daemon's package, which scripts/install-deps unpacks instead of installing."""
    return require(ROOT / "build/tools" / package / member, f"scripts/install-deps {level}")


def require(path: Path, remedy: str) -> Path:
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run `{remedy}`")
    return path
