"""Reads one register with mstflint's library. Fabric runs this as a program under the shim."""

import ctypes
import json
import sys

from lab import paths

_QUERY = 1
# The library copies whole blocks out of the buffer, however short the register is.
_BUFFER_SIZE = 1024


class RegisterRefused(Exception):
    pass


def _read(lid: int, register_id: int, request: bytes) -> dict[str, int | str]:
    library = ctypes.CDLL(str(paths.MSTFLINT_LIBRARY))
    library.mopen.restype = ctypes.c_void_p
    device = ctypes.c_void_p(library.mopen(f"lid-{lid}".encode()))
    if not device:
        return {"error": "cannot open the device"}
    buffer = ctypes.create_string_buffer(request, _BUFFER_SIZE)
    status = ctypes.c_int()
    result = library.mib_send_gmp_access_reg_mad(device, buffer, len(request), register_id, _QUERY,
                                                 ctypes.byref(status))
    library.mclose(device)
    if result or status.value:
        return {"error": f"result {result:#x}, register status {status.value:#x}"}
    return {"data": buffer.raw[:len(request)].hex()}


if __name__ == "__main__":
    print(json.dumps(_read(int(sys.argv[1]), int(sys.argv[2]), bytes.fromhex(sys.argv[3]))))
