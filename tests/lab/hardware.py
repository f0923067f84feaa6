"""One node's inventory, sensors, fans, supplies and cables, as its firmware reports them.

Every change takes effect at once, and no MAD sees half of one.
"""

import struct
from pathlib import Path

from lab.answers import Answers, Question
from lab.cages import Cages
from lab.eeprom import Eeprom
from lab.hexdump import read_sections
from lab.phy import Phy
from lab.register_file import CLASS_PORT_INFO, CONFIG_SPACE, GENERAL_INFO, RegisterFile
from lab.registers import Register
from lab.state import State
from lab.topology import QUANTUM_2, Node, Topology

# A coefficient, times ten to the power of minus a magnitude.
ErrorRate = tuple[int, int]
NO_ERRORS: ErrorRate = (15, 255)

FAN_MINIMUM, FAN_MAXIMUM = 4000, 20000

# The chip ids by which mstflint knows the devices.
_CHIP_IDS = {0xCB20: 0x247, 0xCF08: 0x24B, 0xD2F0: 0x24D, 0xD2F2: 0x257, 0x1003: 0x1F5,
             0x1013: 0x209, 0x1017: 0x20D, 0x101B: 0x20F, 0x1021: 0x218}
_VERSION_FIELDS = [f"fw_info.extended_{part}" for part in ("major", "minor", "sub_minor")]
_CAN_ACCESS_REGISTERS = 1 << 20
# One supply's half of MSPS, which mstflint's database leaves opaque.
_SUPPLY = struct.Struct(">4I32s32s")


def _eighths(celsius: float | None) -> int | None:
    return None if celsius is None else round(celsius * 8) & 0xFFFF


def _tachometer_mask(field: str, tachometers: list[int]) -> dict[str, int]:
    high, low = divmod(sum(1 << number for number in tachometers), 1 << 10)
    return {field: low, f"{field}_msb": high}


class Hardware:
    """An argument left at None keeps its value, unless the method says otherwise."""

    def __init__(self, topology: Topology, state: State, node: Node, *,
                 ports_per_cage: int | None = None, lanes_per_port: int = 4,
                 registers: bool = True, supplies: int = 2, fans: int = 6) -> None:
        """
        ports_per_cage: by default 2 on a Quantum-2, else 1. A split QSFP has 2 lanes_per_port.
        registers: without them the chip has GeneralInfo only, and an adapter its cable's SMP.
        supplies, fans: how many a switch reports. An adapter has neither register.
        """
        self.node = node
        self._state = state
        self._locked = state.locked
        self._has_registers = registers
        with self._locked():
            self._answers = Answers(state, node)
            self.registers = RegisterFile(self._answers, registers)
            self._cages = Cages(topology, node, self._answers, self.registers,
                                ports_per_cage or (2 if node.device_id == QUANTUM_2 else 1),
                                lanes_per_port)
            self._add_chip()
            if node.is_switch:
                self._add_enclosure(supplies, fans)

    def load_sample(self, path: Path) -> None:
        """Serves a dump's registers as they are, and a reading for each of its tachometers."""
        with self._locked():
            for name, data in read_sections(path).items():
                self.registers.put(Register(name, data), 0 if name == "MTMP" else None)
            control = self.registers.get("MFCR")
            active = control["tacho_active_msb"] << 10 | control["tacho_active"]
            self._fit_fans([number for number in range(16) if active >> number & 1])
            self._cages.map_ports(self.registers.get("MGIR")["hw_info.num_ports"])
            self._publish_general_info()

    def set_inventory(self, *, part: str | None = None, serial: str | None = None,
                      revision: str | None = None, product: str | None = None,
                      firmware: tuple[int, int, int] | None = None, psid: str | None = None,
                      uptime: int | None = None) -> None:
        with self._locked():
            self.registers.set("MSGI", None, {"part_number": part, "serial_number": serial,
                                              "revision": revision, "product_name": product})
            self.registers.set("MGIR", None, {"fw_info.psid": psid, "hw_info.uptime": uptime,
                                              **dict(zip(_VERSION_FIELDS, firmware or ()))})
            self._publish_general_info()

    def set_temperature(self, sensor: int, celsius: float, *, name: str | None = None,
                        peak: float | None = None, high: float | None = None,
                        low: float | None = None) -> None:
        """Adds the sensor if it is new. The peak follows the temperature upwards."""
        with self._locked():
            if peak is None:
                peak = celsius
                if sensor in self.registers.indexes("MTMP"):
                    before = self.registers.get("MTMP", sensor).array("max_temperature")
                    peak = max(peak, int.from_bytes(before, "big", signed=True) / 8)
            self.registers.set("MTMP", sensor, {
                "temperature": _eighths(celsius), "max_temperature": _eighths(peak),
                "temperature_threshold_hi": _eighths(high),
                "temperature_threshold_lo": _eighths(low),
                "sensor_name_hi": name and name[:4], "sensor_name_lo": name and name[4:]})
            sensors = [each for each in self.registers.indexes("MTMP") if each < 64]
            upper, lower = divmod(sum(1 << each for each in sensors), 1 << 32)
            self.registers.set("MTCAP", None, {"sensor_count": len(sensors),
                                               "sensor_map.hi": upper, "sensor_map.lo": lower})

    def set_fan(self, tachometer: int, rpm: int, *, minimum: int | None = None,
                maximum: int | None = None) -> None:
        """Tachometers count from 1. Adds this one if it is new."""
        with self._locked():
            if tachometer not in self.registers.indexes("MFSL"):
                self.registers.set("MFSL", tachometer,
                                   {"tach_min": FAN_MINIMUM, "tach_max": FAN_MAXIMUM})
            self.registers.set("MFSL", tachometer, {"tach_min": minimum, "tach_max": maximum})
            self.registers.set("MFSM", tachometer, {"rpm": rpm})
            self._summarise_fans()

    def set_supply(self, number: int, present: bool = True, dc_good: bool = True,
                   fan_good: bool = True, watts: int | None = None, *, part: str | None = None,
                   serial: str | None = None) -> None:
        """Supply 1 or 2. Without `watts` it reports none. An absent one is all zero."""
        if number not in (1, 2):
            raise ValueError("a switch has supplies 1 and 2")
        field = f"psu{number - 1}"
        *_, old_serial, old_part = _SUPPLY.unpack(self.registers.get("MSPS").array(field))
        if not any(old_serial + old_part):
            old_serial, old_part = f"PS{self._serial_digits}{number}".encode(), b"LAB-PSU-AC"
        block = _SUPPLY.pack(0x5000_0000 | 0x10 * dc_good, 2 if fan_good else 1,
                             0 if watts is None else 0x8000_0000 | watts, 1,
                             old_serial if serial is None else serial.encode(),
                             old_part if part is None else part.encode())
        self.registers.set("MSPS", None, {field: block if present else b""})

    def refuse(self, name: str, index: int | None = None, *, status: int | None = None) -> None:
        """Refuses a register that MCAM still advertises, or "GeneralInfo" or "CableInfo".

        The index is the register's own: a sensor, tachometer, cage, local port or, in PPCNT, port.
        """
        self.registers.refuse(name, index, status)

    def allow(self, name: str, index: int | None = None) -> None:
        """Undoes the refuse() that had the same arguments."""
        self.registers.allow(name, index)

    def omit(self, name: str) -> None:
        """The firmware lacks this register, and MCAM says so."""
        with self._locked():
            self.registers.omit(name)

    def cage_of(self, port: int) -> int:
        """The module number, from 0."""
        return self._cages.cage_of(port)

    def plug(self, port: int, eeprom: Eeprom) -> None:
        """Replaces what is in the port's cage. The link and the far end are not affected."""
        with self._locked():
            self._cages.plug(port, eeprom)

    def refuse_page(self, port: int, page: int, status: int = 0x1C) -> None:
        """Refuses MCIA for one page of the module in this port, until another is plugged in."""
        with self._locked():
            self._cages.refuse_page(port, page, status)

    def unplug(self, port: int) -> None:
        with self._locked():
            self._cages.unplug(port)

    def set_cage_error(self, port: int, code: int | None) -> None:
        """PMAOS's error_type, where 0 is an exceeded power budget. None ends the error."""
        self._cages.set_error(port, code)

    def set_cage_budget(self, port: int, watts: float | None) -> None:
        """With None, as at the start, MINI marks its answer as not valid."""
        self.registers.set("MINI", self.cage_of(port),
                           {"valid": watts is not None, "module_power": round((watts or 0) * 4)})

    def phy(self, port: int) -> Phy:
        return Phy(self.registers, self._state, port)

    def set_bit_error_rates(self, port: int, *, raw: ErrorRate | None = None,
                            effective: ErrorRate | None = None,
                            symbol: ErrorRate | None = None) -> None:
        """The firmware's own figures, which run from the last clear."""
        rates = {("raw_ber_coef", "raw_ber_magnitude"): raw,
                 ("effective_ber_coef", "effective_ber_magnitude"): effective,
                 ("symbol_ber_coef", "symbol_ber_magnitude"): symbol}
        self.registers.set("PPCNT", port, {
            f"counter_set.{field}": value
            for fields, rate in rates.items() for field, value in zip(fields, rate or ())})

    @property
    def _serial_digits(self) -> str:
        return self.node.context[-8:].upper()

    def _add_chip(self) -> None:
        node, ports = self.node, self._cages.ports
        # A switch counts the local ports that splitting would need.
        local_ports = len(ports) * (2 if node.is_switch else 1)
        chip_id = _CHIP_IDS.get(node.device_id, node.device_id)
        self.registers.set("MGIR", None, {
            "hw_info.device_id": node.device_id, "hw_info.device_hw_revision": 0xA0,
            "hw_info.hw_dev_id": chip_id, "hw_info.num_ports": local_ports})
        self._answers.put(Question(CLASS_PORT_INFO))
        # mstflint reads the chip id, and no other address, before it opens a device.
        self._answers.put(Question(CONFIG_SPACE), struct.pack(">I", chip_id))
        kind = "switch" if node.is_switch else "adapter"
        self.set_inventory(part=f"LAB-{kind.upper()}", serial=f"LAB{self._serial_digits}",
                           revision="A1", product=f"Lab {kind}", psid="LAB_0000000001",
                           firmware=(15, 2010, 4402) if self._has_registers else (1, 0, 5),
                           uptime=86400)
        self.set_temperature(0, 55, name="asic", high=105, low=95)
        self._cages.map_ports(local_ports)
        for port in ports:
            self.set_bit_error_rates(port, raw=NO_ERRORS, effective=NO_ERRORS, symbol=NO_ERRORS)

    def _add_enclosure(self, supplies: int, fans: int) -> None:
        self.registers.set("MGPIR", None, {"hw_info.num_of_modules": self._cages.count})
        self.registers.set("MSPS", None, {})
        for number in range(1, supplies + 1):
            self.set_supply(number, watts=60 + 10 * number)
        self._fit_fans(list(range(1, fans + 1)))

    def _fit_fans(self, tachometers: list[int]) -> None:
        for name in ("MFSM", "MFSL"):
            self.registers.clear(name)
            self.registers.declare(name)
        for number in tachometers:
            self.set_fan(number, 8000 + 100 * number)
        self._summarise_fans()

    def _summarise_fans(self) -> None:
        get, tachometers = self.registers.get, self.registers.indexes("MFSM")
        slow = [n for n in tachometers if get("MFSM", n)["rpm"] < get("MFSL", n)["tach_min"]]
        fast = [n for n in tachometers if get("MFSM", n)["rpm"] > get("MFSL", n)["tach_max"]]
        self.registers.set("MFCR", None, _tachometer_mask("tacho_active", tachometers))
        self.registers.set("FORE", None, {**_tachometer_mask("fan_under_limit", slow),
                                          **_tachometer_mask("fan_over_limit", fast)})

    def _publish_general_info(self) -> None:
        chip = self.registers.get("MGIR")
        version = [chip[field] for field in _VERSION_FIELDS]
        info = bytearray(0x84)
        struct.pack_into(">HH24xI", info, 0, chip["hw_info.device_hw_revision"],
                         chip["hw_info.device_id"], chip["hw_info.uptime"])
        info[48:64] = chip.array("fw_info.psid")
        # Old firmware has only the version's 8-bit fields, which new firmware leaves at zero.
        if self._has_registers or max(version) > 0xFF:
            struct.pack_into(">3I", info, 68, *version)
        else:
            info[33:36] = version
        struct.pack_into(">I", info, 0x80, _CAN_ACCESS_REGISTERS * self._has_registers)
        self._answers.put(Question(GENERAL_INFO), bytes(info))
