"""Reads the MADs that libtap.so noted (see tap.h), and finds ibmond's sweeps among them."""

import mmap
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lab import paths
from lab.recording import PERF, SMP_DIRECTED

NODE_DESCRIPTION, NODE_INFO, SM_INFO = 0x10, 0x11, 0x20
PORT_COUNTERS, PORT_COUNTERS_EXTENDED = 0x12, 0x1D

_COUNT = struct.Struct("=Q")
_ENTRY = struct.Struct("=QQxB5xB8x2s2x4s41xB190x")


class Sent(NamedTuple):
    time: float  # as time.monotonic()
    lid: int
    mgmt_class: int
    hops: int
    attribute: int
    modifier: int
    port_select: int

    def is_smp(self, *attributes: int) -> bool:
        return self.mgmt_class == SMP_DIRECTED and self.attribute in attributes

    @property
    def reads_counters(self) -> bool:
        return self.mgmt_class == PERF and self.attribute in (PORT_COUNTERS, PORT_COUNTERS_EXTENDED)


@dataclass(frozen=True)
class Sweep:
    """From the local NodeInfo to the SMInfo that ibmond sends once it has saved and published."""
    first: int  # positions in the tap
    end: int
    mads: list[Sent]
    ended_at: float

    @property
    def seconds(self) -> float:
        return self.ended_at - self.mads[0].time


class Tap:
    def __init__(self, path: Path, capacity: int) -> None:
        self._path = path
        self._capacity = capacity
        with path.open("w+b") as file:
            file.truncate(_COUNT.size + capacity * _ENTRY.size)
            self._memory = mmap.mmap(file.fileno(), 0)

    def __len__(self) -> int:
        count: int = _COUNT.unpack_from(self._memory)[0]
        return count

    def env(self, env: Mapping[str, str]) -> dict[str, str]:
        library = paths.require(paths.BUILD / "bench/libtap.so", "make bench-programs")
        return {**env, "LD_PRELOAD": f"{library} {env['LD_PRELOAD']}", "TAP_FILE": str(self._path)}

    def rewind(self) -> None:
        """Empties the tap. Call it only while the program sends nothing."""
        _COUNT.pack_into(self._memory, 0, 0)

    def raw(self, first: int, end: int) -> bytes:
        if end > self._capacity:
            raise OverflowError(f"the tap holds only {self._capacity} MADs")
        return self._memory[_COUNT.size + first * _ENTRY.size:_COUNT.size + end * _ENTRY.size]

    def mads(self, first: int = 0, end: int | None = None) -> list[Sent]:
        entries = _ENTRY.iter_unpack(self.raw(first, len(self) if end is None else end))
        return [Sent(time / 1e9, lid, mgmt_class, hops, int.from_bytes(attribute, "big"),
                     int.from_bytes(modifier, "big"), port)
                for time, lid, mgmt_class, hops, attribute, modifier, port in entries]

    def ends_with_a_sweep(self) -> bool:
        """Whether the last MAD ended a sweep. Cheap enough to call during a sweep. False while slow
        work follows one."""
        count = len(self)
        return count > 0 and self.mads(count - 1, count)[0].is_smp(SM_INFO)

    def sweeps(self) -> list[Sweep]:
        """The sweeps that are complete."""
        mads = self.mads()
        found = []
        first = None
        for position, mad in enumerate(mads):
            if first is None and mad.is_smp(NODE_INFO) and not mad.hops:
                first = position
            elif first is not None and mad.is_smp(SM_INFO):
                found.append(Sweep(first, position, mads[first:position], mad.time))
                first = None
        return found
