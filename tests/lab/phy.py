"""What the firmware says of one port's link: its signal, why it dropped, and its cage's label."""

from collections.abc import Sequence

from lab.register_file import RegisterFile
from lab.state import State

# PDDR's codes for FEC modes, reasons of a drop, and obstacles.
RS_544, RS_544_PLR = 7, 12
LOST_ALIGNMENT, CLOSED_BY_COMMAND, CABLE_PULLED = 4, 15, 23
TRAINING_FAILS, NO_SIGNAL, NO_CABLE = 5, 57, 1024
BINS = 16
_ACTIVE = 3


class Phy:
    def __init__(self, registers: RegisterFile, state: State, port: int) -> None:
        self._registers = registers
        self._locked = state.locked
        self._port = port

    def set_fec(self, code: int) -> None:
        """The link has this FEC mode, and a histogram with a bin for each count of errors."""
        with self._locked():
            self._set("PDDR/state", {"phy_mngr_fsm_state": _ACTIVE, "fec_mode_active": code},
                      "page_data.")
            self._set("PPHCR", {"active_hist_type": 1, "num_of_bins": BINS,
                                "hist_max_measurement": BINS - 1,
                                **{f"bin_range[{n}].{end}_val": n
                                   for n in range(BINS) for end in ("low", "high")}})
            self.receive(0, bins={0: 0})

    def receive(self, bits: float, lanes: Sequence[float] = (), *, effective: float = 0,
                symbol: float = 0, corrected: int = 0, uncorrectable: int = 0,
                retransmissions: int = 0, bins: dict[int, int] | None = None) -> None:
        """Adds to the counters. `lanes` has the raw errors of each lane."""
        with self._locked():
            self._add("PPCNT", {
                "phy_received_bits": bits, "phy_corrected_bits": sum(lanes),
                "phy_effective_errors": effective, "phy_symbol_errors": symbol,
                **{f"phy_raw_errors_lane{n}": errors for n, errors in enumerate(lanes)}})
            self._add("PPCNT/blocks", {"rs_fec_corrected_blocks": corrected,
                                       "rs_fec_uncorrectable_blocks": uncorrectable})
            self._add("PPCNT/retransmission", {"plr_xmit_retry_events": retransmissions})
            if bins:
                self._add("PPCNT/histogram", {f"hist[{n}]": more for n, more in bins.items()},
                          ".hi", ".lo")

    def set_drop(self, local: int, remote: int = 0, blame: int = 0) -> None:
        self._set("PDDR/drop", {"local_reason_opcode": local, "remote_reason_opcode": remote,
                                "down_blame": blame}, "page_data.")

    def set_obstacle(self, code: int) -> None:
        self._set("PDDR/obstacle", {"status_opcode.monitor_opcode": code}, "page_data.")

    def set_label(self, cage: int, half: int) -> None:
        """The port is half 1 or 2 of a twin-port cage."""
        [local] = [local for local in self._registers.indexes("PLIB")
                   if self._registers.get("PLIB", local)["ib_port"] == self._port]
        self._registers.set("PLLP", local, {"label_port": cage, "ipil_num": half, "ipil_stat": 1})

    def _set(self, page: str, values: dict[str, int], prefix: str = "") -> None:
        self._registers.set(page, self._port, {prefix + name: n for name, n in values.items()})

    def _add(self, page: str, growth: dict[str, float], high: str = "_high",
             low: str = "_low") -> None:
        register = self._registers.get(page, self._port)
        values = {}
        for name, more in growth.items():
            upper, lower = f"counter_set.{name}{high}", f"counter_set.{name}{low}"
            total = (register[upper] << 32 | register[lower]) + round(more)
            values[upper], values[lower] = divmod(total, 1 << 32)
        self._set(page, values)
