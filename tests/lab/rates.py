"""Link widths and speeds, and how PortInfo spells them."""

from dataclasses import dataclass
from typing import NamedTuple


class Speed(NamedTuple):
    lane_gbps: float
    base: int  # LinkSpeedActive
    extended: int = 0  # LinkSpeedExtActive
    extended2: int = 0  # LinkSpeedExtActive2
    cap_mask2: int = 0  # what a port that can run it advertises


_NDR_SUPPORTED = 1 << 10
_EXT_SPEEDS_2_SUPPORTED = 1 << 11
_XDR_SUPPORTED = 1 << 12
_XDR_CAPS = _NDR_SUPPORTED | _EXT_SPEEDS_2_SUPPORTED | _XDR_SUPPORTED

# The slower fields of a fast link keep their highest value, so a reader must prefer the right one.
SPEEDS = {
    "SDR": Speed(2, 1),
    "DDR": Speed(4, 2),
    "QDR": Speed(8, 4),
    "FDR10": Speed(10, 4),
    "FDR": Speed(13.64, 4, 1),
    "EDR": Speed(25, 4, 2),
    "HDR": Speed(50, 4, 4),
    "NDR": Speed(100, 4, 8, 0, _NDR_SUPPORTED),
    "XDR": Speed(200, 4, 8, 1, _XDR_CAPS),
    # The code that the generation after XDR is likely to take.
    "UNKNOWN": Speed(0, 4, 8, 2, _XDR_CAPS),
}
WIDTH_CODES = {1: 1, 4: 2, 8: 4, 12: 8, 2: 16}


@dataclass(frozen=True)
class Rate:
    width: int
    speed: str

    @staticmethod
    def parse(text: str) -> "Rate":
        width, _, speed = text.partition("x")
        if not width.isdigit() or int(width) not in WIDTH_CODES or speed not in SPEEDS:
            raise ValueError(f"{text!r} is not a rate such as 4xEDR")
        return Rate(int(width), speed)

    def __str__(self) -> str:
        return f"{self.width}x{self.speed}"

    @property
    def bytes_per_second(self) -> int:
        return round(self.width * SPEEDS[self.speed].lane_gbps * 1e9 / 8)

    def in_ibsim(self) -> "Rate":
        """The nearest rate that ibsim has. The shim makes up the difference."""
        return Rate(self.width, "HDR") if SPEEDS[self.speed].cap_mask2 else self
