"""Finding things in what `ibmond --once` prints."""

from typing import Any

from lab.daemon import Ibmond
from lab.topology import Node

Json = dict[str, Any]


def pick(mapping: Json, *keys: str) -> tuple[Any, ...]:
    return tuple(mapping[key] for key in keys)


def parts(chassis: Json, kind: str) -> list[Json]:
    return [part for part in chassis["parts"] if part["kind"] == kind]


def sensor(chassis: Json, name: str, kind: str = "Temperature") -> Json:
    found: Json
    found, = (each for each in chassis["sensors"] if pick(each, "name", "kind") == (name, kind))
    return found


class Subnet:
    """The first subnet of one run."""

    def __init__(self, ibmond: Ibmond) -> None:
        self.json: Json = ibmond.once(timeout=600)["fabrics"][0]
        self._devices = {device["guid"]: device for device in self.json["devices"]}

    def chassis(self, guid: int) -> Json:
        found: Json
        found, = (each for each in self.json["chassis"] if each["guid"] == f"{guid:016x}")
        return found

    def directors(self) -> list[Json]:
        return [each for each in self.json["chassis"] if each["kind"] == "Director"]

    def device(self, node: Node) -> Json:
        found: Json = self._devices[node.context]
        return found

    def port(self, node: Node, number: int) -> Json:
        found: Json
        found, = (port for port in self.device(node)["ports"] if port["number"] == number)
        return found

    def alarms(self) -> list[str]:
        return sorted(alarm["kind"] for alarm in self.json["alarms"])
