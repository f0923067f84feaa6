"""Registers packed by field name, as mstflint's database lays them out.

The offsets come from that database and not from ibmond, so the two cannot share a mistake.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree

from lab import paths

Value = int | bytes | str


@dataclass(frozen=True)
class Field:
    offset: int  # in bytes: of the dword that holds it, or of an array's start
    bit: int
    width: int
    is_index: bool = False
    is_array: bool = False

    @property
    def end(self) -> int:
        """The number of bits from the register's start to the field's end."""
        return self.offset * 8 + (self.width if self.is_array else 32 - self.bit)


@dataclass(frozen=True)
class Layout:
    id: int
    size: int
    fields: Mapping[str, Field]


# The lab names each page of a register on its own. These are the members of the register's unions
# that make up the page. Other unions are left out.
_PAGES = {
    "PPCNT": {"phys_layer_stat_cntrs_ext"},
    "PPCNT/blocks": {"phys_layer_cntrs_ext"},
    "PPCNT/retransmission": {"ppcnt_plr_counters_ext"},
    "PPCNT/histogram": {"ppcnt_rs_fec_histograms_counters_ext"},
    "PDDR/state": {"pddr_operation_info_page_ext"},
    "PDDR/obstacle": {"pddr_troubleshooting_page_ext", "pddr_monitor_opcode_ext"},
    "PDDR/drop": {"pddr_link_down_info_page_ext"},
}

# Fields that 4.21 names differently from later releases.
_LATER_NAMES = {"symbol_fec_ber_coef": "symbol_ber_coef"}
# What later releases of the database have, and 4.21 lacks.
_LATER_SIZES = {"MINI": 80}
_LATER_FIELDS = {
    "MFSM": {"tacho": Field(0, 24, 8, is_index=True)},
    "MFSL": {"tacho": Field(0, 24, 8, is_index=True)},
    "MGIR": {"hw_info.num_ports": Field(4, 16, 12)},
    "PMAOS": {"error_type": Field(4, 8, 5)},
    "MINI": {"index": Field(0, 16, 16, is_index=True), "module_power": Field(0x10, 0, 8)},
}


def _address(text: str) -> tuple[int, int]:
    byte, _, bit = text.partition(".")
    return int(byte or "0", 16), int(bit or "0")


def _bits(text: str) -> int:
    byte, bit = _address(text)
    return byte * 8 + bit


@functools.cache
def _nodes() -> dict[str, ElementTree.Element]:
    database = paths.require(paths.REGISTER_DATABASE, "scripts/install-deps demo")
    return {node.attrib["name"]: node for node in ElementTree.parse(database).iter("node")}


def _flatten(node_name: str, prefix: str, base: int,
             members: set[str]) -> Iterator[tuple[str, Field]]:
    node = _nodes()[node_name]
    if node.get("attr_is_union"):
        for member in members & {field.get("subnode") for field in node.iter("field")}:
            yield from _flatten(member, prefix, base, members)
        return
    for element in node.iter("field"):
        name, subnode = element.attrib["name"], element.get("subnode")
        name = prefix + _LATER_NAMES.get(name, name)
        byte, bit = _address(element.attrib["offset"])
        width = _bits(element.attrib["size"])
        count = int(element.get("high_bound", 0)) + 1
        if subnode and count > 1:
            for n in range(count):
                yield from _flatten(subnode, f"{name}[{n}].", base + byte + n * width // 8 // count,
                                    members)
        elif subnode:
            yield from _flatten(subnode, f"{name}.", base + byte, members)
        else:
            yield name, Field(base + byte, bit, width, element.get("access") == "INDEX", width > 32)


@functools.cache
def _ids() -> dict[str, int]:
    [selector] = [field for field in _nodes()["access_reg_summary_ctrl_ext"].iter("field")
                  if field.get("name") == "id"]
    pairs = (pair.split("=") for pair in selector.attrib["enum"].split(","))
    return {name: int(number, 16) for name, number in pairs}


@functools.cache
def layout(page: str) -> Layout:
    name = page.partition("/")[0]
    [node] = [field.attrib["subnode"] for field in _nodes()["access_reg_summary_ext"].iter("field")
              if field.get("selected_by") == name]
    found = Layout(_ids()[name], _bits(_nodes()[node].attrib["size"]) // 8,
                   dict(_flatten(node, "", 0, _PAGES.get(page, set()))))
    return replace(found, size=_LATER_SIZES.get(name, found.size),
                   fields={**found.fields, **_LATER_FIELDS.get(name, {})})


class Register:
    """Nested fields have names such as hw_info.uptime and lane_module_mapping[0].module."""

    def __init__(self, name: str, data: bytes = b"") -> None:
        self.name = name
        self.layout = layout(name)
        self._bits = self.layout.size * 8
        self._value = int.from_bytes(data[:self.layout.size].ljust(self.layout.size, b"\0"), "big")

    def __bytes__(self) -> bytes:
        return self._value.to_bytes(self.layout.size, "big")

    def __getitem__(self, name: str) -> int:
        field = self.layout.fields[name]
        return self._value >> self._bits - field.end & (1 << field.width) - 1

    def __setitem__(self, name: str, value: Value) -> None:
        """Text and bytes are padded with NULs."""
        field = self.layout.fields[name]
        if isinstance(value, str):
            value = value.encode()
        if isinstance(value, bytes):
            if len(value) * 8 > field.width:
                raise ValueError(f"{value!r} is too long for {self.name}.{name}")
            value = int.from_bytes(value.ljust(field.width // 8, b"\0"), "big")
        if not 0 <= value < 1 << field.width:
            raise ValueError(f"{value} does not fit {self.name}.{name}")
        self._value ^= (self[name] ^ value) << self._bits - field.end

    def update(self, values: Mapping[str, Value | None]) -> "Register":
        """A field given as None keeps its value."""
        for name, value in values.items():
            if value is not None:
                self[name] = value
        return self

    def array(self, name: str) -> bytes:
        return self[name].to_bytes(self.layout.fields[name].width // 8, "big")

    def decode(self) -> dict[str, Any]:
        """Arrays come as bytes, and the whole register under "raw"."""
        return {"raw": bytes(self), **{name: self.array(name) if field.is_array else self[name]
                                       for name, field in self.layout.fields.items()}}


def mask(name: str, *fields: str) -> bytes:
    """The register with every bit of these fields set."""
    register = Register(name)
    for field in fields:
        register[field] = (1 << register.layout.fields[field].width) - 1
    return bytes(register)


def name_of(register_id: int) -> str:
    return next(name for name, number in _ids().items() if number == register_id)


def sets_only_indexes(register_id: int, request: bytes) -> bool:
    """Whether a request sets only index fields. Other bits might clear, reset or lock something."""
    name = name_of(register_id)
    allowed = mask(name, *(key for key, field in layout(name).fields.items() if field.is_index))
    return not any(byte & ~bits for byte, bits in zip(request, allowed.ljust(len(request), b"\0")))
