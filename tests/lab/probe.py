"""Sends raw MADs through the real libibumad, to see what the diagnostic tools hide."""

import ctypes
import json
import struct
import sys
import time
from dataclasses import asdict, dataclass

from lab import paths
from lab.fabric import Fabric
from lab.process import run

_UMAD_HEADER = struct.Struct("=II56x")
_GSI_QKEY = 0x80010000


@dataclass(frozen=True)
class Request:
    """A Get of PortCounters for port 1, unless told otherwise. Its TIDs count from 1."""
    lid: int
    mgmt_class: int = 0x04
    attribute: int = 0x12
    key: int = 0
    data: str = "0001"  # in hex, from byte 64
    count: int = 1
    timeout_ms: int = 50
    retries: int = 0
    adapter: str = "ibsim0"
    quiet_ms: int = 200  # the probe ends when nothing has come for this long


@dataclass(frozen=True)
class Received:
    seconds: float  # since the first send
    umad_status: int
    mad: bytes

    @property
    def status(self) -> int:
        return int.from_bytes(self.mad[4:6], "big")

    @property
    def tid(self) -> int:
        return int.from_bytes(self.mad[12:16], "big")


def probe(fabric: Fabric, request: Request) -> list[Received]:
    """Runs on ibmond's machine. Raises OSError if a umad call fails."""
    output = run([sys.executable, "-B", "-m", "lab.probe", json.dumps(asdict(request))],
                 {**fabric.env(), "PYTHONPATH": str(paths.ROOT / "tests")}).stdout
    result = json.loads(output)
    if "errno" in result:
        raise OSError(result["errno"], result["call"])
    return [Received(seconds, status, bytes.fromhex(mad))
            for seconds, status, mad in result["received"]]


def _exchange(request: Request) -> list[tuple[float, int, str]]:
    umad = ctypes.CDLL("libibumad.so.3")

    def call(name: str, *arguments: object) -> int:
        result: int = getattr(umad, name)(*arguments)
        if result < 0:
            raise OSError(-result, name)
        return result

    fd = call("umad_open_port", request.adapter.encode(), 1)
    agent = call("umad_register", fd, request.mgmt_class, 1, 0, None)
    buffer = ctypes.create_string_buffer(_UMAD_HEADER.size + 256)
    start = time.monotonic()
    for tid in range(1, request.count + 1):
        struct.pack_into(">BBBB4xQH6xQ32x64s", buffer, _UMAD_HEADER.size, 1, request.mgmt_class,
                         1, 1, tid, request.attribute, request.key, bytes.fromhex(request.data))
        qp = int(request.mgmt_class != 0x01)
        call("umad_set_addr", buffer, request.lid, qp, 0, ctypes.c_uint32(_GSI_QKEY * qp))
        call("umad_send", fd, agent, buffer, 256, request.timeout_ms, request.retries)

    received = []
    length = ctypes.c_int(256)
    while umad.umad_recv(fd, buffer, ctypes.byref(length), request.quiet_ms) >= 0:
        _, status = _UMAD_HEADER.unpack_from(buffer)
        mad = buffer.raw[_UMAD_HEADER.size:][:length.value]
        received.append((time.monotonic() - start, status, mad.hex()))
        length.value = 256
    call("umad_close_port", fd)
    return received


if __name__ == "__main__":
    try:
        print(json.dumps({"received": _exchange(Request(**json.loads(sys.argv[1])))}))
    except OSError as error:
        print(json.dumps({"errno": error.errno, "call": error.strerror}))
