"""Reads the MADs that the shim recorded (struct record in shim/record.h)."""

import struct
from dataclasses import dataclass
from pathlib import Path

from lab.topology import Node, Topology

SMP_LID_ROUTED, SMP_DIRECTED, PERF, VENDOR = 0x01, 0x81, 0x04, 0x0A
GET, SET = 0x01, 0x02

_RECORD = struct.Struct("=QQ6I20sHHII256s")
_HEADER = struct.Struct(">xBxB3xB8xH2xIQ")
_PORT_COUNTERS, _PORT_COUNTERS_EXTENDED = 0x12, 0x1D
_ACCESS_REGISTER = 0x51


@dataclass(frozen=True)
class Mad:
    time: float  # as time.monotonic()
    pid: int
    adapter: str
    mgmt_class: int
    method: int
    attribute: int
    modifier: int
    key: int
    data: bytes  # the attribute's bytes; of a register access, the register's
    lid: int
    path: tuple[int, ...] | None  # the exit ports of a directed route
    node: Node | None  # None if the address led nowhere
    qp: int
    pkey_index: int
    timeout_ms: int
    retries: int
    # PerfMgt only.
    port_select: int | None
    counter_select: int | None
    counter_select2: int | None
    # Requests of this process on this subnet whose end it had not yet read, this one included.
    outstanding: int
    outstanding_smps: int
    outstanding_to_node: int

    @property
    def is_smp(self) -> bool:
        return self.mgmt_class in (SMP_LID_ROUTED, SMP_DIRECTED)


def _selects(attribute: int, data: bytes) -> tuple[int, int, int]:
    second = {_PORT_COUNTERS: data[18:19], _PORT_COUNTERS_EXTENDED: data[4:8]}.get(attribute, b"")
    return data[1], int.from_bytes(data[2:4], "big"), int.from_bytes(second, "big")


def _data(mgmt_class: int, attribute: int, mad: bytes) -> bytes:
    if mgmt_class == VENDOR:
        return mad[36:] if attribute == _ACCESS_REGISTER else mad[32:]
    return mad[64:128] if mgmt_class in (SMP_LID_ROUTED, SMP_DIRECTED) else mad[64:]


def read(path: Path, topology: Topology) -> list[Mad]:
    content = path.read_bytes()
    whole = len(content) - len(content) % _RECORD.size
    mads = []
    for (time_ns, guid, pid, total, smps, to_node, timeout_ms, retries, adapter, lid, pkey_index,
         qp, _, mad) in _RECORD.iter_unpack(content[:whole]):
        mgmt_class, method, hops, attribute, modifier, key = _HEADER.unpack_from(mad)
        selects = _selects(attribute, mad[64:]) if mgmt_class == PERF else (None, None, None)
        mads.append(Mad(
            time=time_ns / 1e9, pid=pid, adapter=adapter.rstrip(b"\0").decode(),
            mgmt_class=mgmt_class, method=method, attribute=attribute, modifier=modifier, key=key,
            data=_data(mgmt_class, attribute, mad),
            lid=lid, path=tuple(mad[129:129 + hops]) if mgmt_class == SMP_DIRECTED else None,
            node=topology[guid] if guid else None, qp=qp, pkey_index=pkey_index,
            timeout_ms=timeout_ms, retries=retries,
            port_select=selects[0], counter_select=selects[1], counter_select2=selects[2],
            outstanding=total, outstanding_smps=smps, outstanding_to_node=to_node))
    return mads
