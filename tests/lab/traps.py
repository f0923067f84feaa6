"""Debian's snmptrapd, run privately from its unpacked package."""

import re
from dataclasses import dataclass
from pathlib import Path

from lab import paths, wait
from lab.clients import Snmp, SnmpUser, Text, Value, _bindings, netsnmp_env
from lab.ports import free_port
from lab.process import Process

COMMUNITY = "lab-traps"
USER = SnmpUser("trapuser", auth_password="trap-auth-password",
                privacy_password="trap-privacy-password")

IBMOND = "1.3.6.1.4.1.8072.9999.9999.117"
RAISED, CLEARED, WITHDRAWN, LOST = (f"{IBMOND}.0.{number}" for number in (1, 2, 3, 4))
LINK_DOWN, LINK_UP = "1.3.6.1.6.3.1.1.5.3", "1.3.6.1.6.3.1.1.5.4"
EVENT, ALARM = f"{IBMOND}.1.16", f"{IBMOND}.1.9.1"

_TRAP_OID = "1.3.6.1.6.3.1.1.4.1.0"
_ENGINE_ID = "1.3.6.1.6.3.10.2.1.1.0"
_SEVERITIES = {"2": "notice", "3": "warning", "4": "critical"}
_FIELDS = {
    "sequence": f"{EVENT}.1", "id": f"{EVENT}.2", "event": f"{EVENT}.3", "kind": f"{ALARM}.2",
    "severity": f"{ALARM}.3", "source": f"{ALARM}.5", "device": f"{ALARM}.8",
    "peer": f"{ALARM}.11", "text": f"{ALARM}.12", "remedy": f"{ALARM}.13",
    "context": f"{ALARM}.15", "port": f"{ALARM}.16", "peer_context": f"{ALARM}.17",
    "peer_port": f"{ALARM}.18", "value": f"{ALARM}.19", "limit": f"{ALARM}.20",
}
_RECORD = re.compile(r"^BEGIN ([^\n]*)\n(.*?)\nEND$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Notification:
    security: str  # such as "INFORM, SNMP v3, user trapuser, context host"
    bindings: dict[str, Value]  # in their order

    @property
    def type(self) -> str:
        return str(self.bindings[_TRAP_OID])

    def value(self, column: str) -> Value:
        """That of the first instance of an object."""
        return next(value for oid, value in self.bindings.items() if oid.startswith(f"{column}."))


def _event(notification: Notification) -> dict[str, str]:
    fields = {key: str(notification.value(column)) for key, column in _FIELDS.items()}
    return {**fields, "severity": _SEVERITIES[fields["severity"]]}


class Snmptrapd:
    """Takes COMMUNITY and USER. It knows a sender of v3 traps only after trust()."""

    def __init__(self, scratch: Path, ipv6: bool = False) -> None:
        scratch.mkdir(parents=True, exist_ok=True)
        self.scratch = scratch
        self._port = free_port()
        self.address = f"udp6:[::1]:{self._port}" if ipv6 else f"udp:127.0.0.1:{self._port}"
        self._engines: list[str] = []
        self._process: Process | None = None
        self._log = scratch / "snmptrapd.log"
        self._log.write_text("")
        self._parsed = 0
        self._received: list[Notification] = []

    def __enter__(self) -> "Snmptrapd":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def section(self, version: str = "2c", inform: bool = False) -> dict[str, dict[str, object]]:
        """The part of ibmond's configuration that sends here."""
        (keys,) = USER.section().values()
        credentials = {"2c": {"community": COMMUNITY}, "3": {"user": USER.name, **keys}}[version]
        return {f"snmp-trap:lab{self._port}": {"address": self.address, "inform": inform,
                                               **credentials}}

    def trust(self, agent: Snmp) -> None:
        """Restarts with keys for that agent's engine, as v3 traps need and informs do not."""
        engine = agent.get(_ENGINE_ID)
        assert isinstance(engine, Text)
        self._engines.append(engine.raw.hex())
        self.stop()
        self.start()

    def start(self) -> None:
        """Each start gives it a new engine id."""
        user = (f"{USER.name} {USER.auth} {USER.auth_password} "
                f"{USER.privacy} {USER.privacy_password}")
        lines = [
            "[snmp] noPersistentSave yes",
            "[snmp] noPersistentLoad yes",
            # A test's machine can be too busy to schedule it for a while.
            "[snmp] serverRecvBuf 4194304",
            f"createUser {user}",
            *(f"createUser -e 0x{engine} {user}" for engine in self._engines),
            f"authCommunity log {COMMUNITY} 127.0.0.1",
            f"com2sec6 local6 ::1 {COMMUNITY}",
            "authGroup log -s v2c local6 noauth",
            "group local6 v2c local6",
            f"authUser log {USER.name} priv",
            r"format2 BEGIN %P\n%V\n%v\nEND\n",
        ]
        (self.scratch / "snmptrapd.conf").write_text("\n".join(lines) + "\n")
        self._process = process = Process(
            [paths.unpacked("snmptrapd", "usr/sbin/snmptrapd"), "-f", "-Le", "-n", "-X", "-Onex",
             "-C", "-c", self.scratch / "snmptrapd.conf", self.address],
            self._log, netsnmp_env(self.scratch))
        process.until(lambda: "NET-SNMP version" in process.output(), "snmptrapd to start")

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    def notifications(self) -> list[Notification]:
        """All that it has accepted, in order, also before a restart."""
        text = self._log.read_text(errors="surrogateescape")
        for record in _RECORD.finditer(text, self._parsed):
            bindings = {oid: value for oid, value in _bindings(record[2]) if value is not None}
            self._received.append(Notification(record[1], bindings))
            self._parsed = record.end()
        return list(self._received)

    def events(self) -> list[dict[str, str]]:
        """ibmond's alarm notifications, in order, with the keys of _FIELDS."""
        return [_event(each) for each in self.notifications()
                if each.type in (RAISED, CLEARED, WITHDRAWN)]

    def wait_event(self, name: str, timeout: float = wait.TIMEOUT) -> dict[str, str]:
        """The first event of that name."""
        return wait.until(lambda: next((each for each in self.events() if each["event"] == name),
                                       None), f"the notification {name}", timeout)
