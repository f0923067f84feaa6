"""The registers that one node serves: which exist, what they hold and which it refuses."""

from collections.abc import Mapping

from lab.answers import Answers, Question, Rank
from lab.registers import Register, Value, layout, mask

CLASS_PORT_INFO, GENERAL_INFO, CONFIG_SPACE, ACCESS_REGISTER = 0x01, 0x17, 0x50, 0x51
CABLE_INFO = 0xFF60
BAD_ATTRIBUTE, BAD_REGISTER, BAD_INDEX = 0x0C, 0x14, 0x1C

_ATTRIBUTES = {"GeneralInfo": GENERAL_INFO, "CableInfo": CABLE_INFO}
# The field that tells the instances of a register apart.
_INDEXES = {"MCAM": "access_reg_group", "MTMP": "sensor_index", "MFSM": "tacho", "MFSL": "tacho",
            "PLIB": "local_port", "PMLP": "local_port", "PPCNT": "local_port", "PMAOS": "module",
            "MCIA": "module", "MINI": "index", "PDDR": "local_port", "PPHCR": "local_port",
            "PLLP": "local_port"}
# Further fields that a request must have right.
_FIXED = {
    "MINI": {"type": 4},
    "PPHCR": {"pnat": 1},
    "PPCNT": {"pnat": 1, "grp": 0x16},
    "PPCNT/blocks": {"pnat": 1, "grp": 0x12},
    "PPCNT/retransmission": {"pnat": 1, "grp": 0x22},
    "PPCNT/histogram": {"pnat": 1, "grp": 0x23},
    "PDDR/state": {"pnat": 1, "page_select": 0},
    "PDDR/obstacle": {"pnat": 1, "page_select": 1},
    "PDDR/drop": {"pnat": 1, "page_select": 6},
}
_GROUP_0 = range(0x9000, 0x9080)


def index_fields(name: str, index: int | None) -> dict[str, int]:
    if index is None:
        return {}
    field = _INDEXES[name.partition("/")[0]]
    fields = {field: index, **_FIXED.get(name, {})}
    if field == "local_port":
        fields["lp_msb"], fields["local_port"] = divmod(index, 256)
    return fields


def question(name: str, fields: Mapping[str, int], rank: Rank = Rank.EXACT) -> Question:
    return Question(ACCESS_REGISTER, layout(name).id, bytes(Register(name).update(fields)),
                    mask(name, *fields), rank)


class RegisterFile:
    def __init__(self, answers: Answers, enabled: bool) -> None:
        """Unless enabled, it stores registers but serves none."""
        self._answers = answers
        self._enabled = enabled
        self._registers: dict[tuple[str, int | None], Register] = {}
        self._names: set[str] = set()
        if enabled:
            answers.put(Question(ACCESS_REGISTER, rank=Rank.ATTRIBUTE), status=BAD_REGISTER)
        self.declare("MCAM")

    def declare(self, name: str) -> None:
        """The register exists, though perhaps for no index."""
        if name not in self._names:
            self._names.add(name)
            self.serve(question(name, {}, Rank.REGISTER), status=BAD_INDEX)
            self._advertise()

    def omit(self, name: str) -> None:
        self.clear(name)
        self._names.discard(name)
        for each in self._answers.questions():
            if (each.attribute, each.modifier) == (ACCESS_REGISTER, layout(name).id):
                self._answers.remove(each)
        if name != "MCAM":
            self._advertise()

    def get(self, name: str, index: int | None = None) -> Register:
        """All zero if it was never set."""
        return self._registers.get((name, index)) or Register(name)

    def indexes(self, name: str) -> list[int]:
        return sorted(index for each, index in self._registers
                      if each == name and index is not None)

    def set(self, name: str, index: int | None, values: Mapping[str, Value | None]) -> None:
        self.put(self.get(name, index).update(values), index)

    def put(self, register: Register, index: int | None = None) -> None:
        fields = index_fields(register.name, index)
        self._registers[register.name, index] = register.update(fields)
        self.serve(question(register.name, fields), bytes(register))
        self.declare(register.name)

    def clear(self, name: str) -> None:
        for key in [key for key in self._registers if key[0] == name]:
            del self._registers[key]
            self._answers.remove(question(name, index_fields(*key)))

    def serve(self, asked: Question, data: bytes = b"", status: int = 0) -> None:
        if self._enabled:
            self._answers.put(asked, data, status)

    def refuse(self, name: str, index: int | None, status: int | None) -> None:
        usual = BAD_REGISTER if index is None else BAD_INDEX
        self._answers.put(self._refusal(name, index),
                          status=status or (BAD_ATTRIBUTE if name in _ATTRIBUTES else usual))

    def allow(self, name: str, index: int | None) -> None:
        self._answers.remove(self._refusal(name, index))

    @staticmethod
    def _refusal(name: str, index: int | None) -> Question:
        if name in _ATTRIBUTES:
            return Question(_ATTRIBUTES[name], index, rank=Rank.REFUSAL)
        return question(name, index_fields(name, index), Rank.REFUSAL)

    def _advertise(self) -> None:
        if "MCAM" in self._names:
            ids = {layout(name).id for name in self._names}
            bits = sum(1 << _GROUP_0.index(each) for each in ids if each in _GROUP_0)
            self.set("MCAM", 0, {"mng_access_reg_cap_mask": bits})
