// The first view: counts, alarms and the list of devices.

import { alarmList } from "./alarms.js";
import { h, render } from "./dom.js";
import {
  address, badge, capital, pager, placeLink, quantity, sum, UNKNOWN, whole,
} from "./format.js";

// Each is a count, its health and its word. Those that are 0 are left out.
function troubles(list) {
  return list.filter(([count]) => count).map(([count, health, word]) =>
    badge(health, `${whole(count)} ${word}`));
}

function portTroubles(ports) {
  return troubles([
    [ports.Down, "Critical", "down"],
    [ports.Degraded, "Warning", "degraded"],
    [ports.Starting, "Notice", "starting"],
    [ports.NoLink, "Notice", "without link"],
    [ports.Disabled, "Notice", "disabled"],
    [ports.Unknown, "Unknown", "unknown"],
  ]);
}

const portsUp = (ports) => (ports.Up || !ports.Unknown ? whole(ports.Up) : UNKNOWN);

function tile(title, figure, notes, otherwise) {
  return h("section.card.tile", null, h("h2", null, title), h("strong", null, figure),
    h("div.badges", null, notes.length ? notes : h("span.quiet", null, otherwise)));
}

function deviceTile(title, counts) {
  const notes = troubles([
    [counts.Unreachable, "Critical", "unreachable"],
    [counts.Unknown, "Unknown", "unknown"],
  ]);
  return tile(title, whole(sum(counts)), notes, counts.Reachable ? "All answer" : "None found");
}

function deviceRow(device) {
  return h("tr", { "data-key": device.id },
    h("td", null, badge(device.health)),
    h("th", { scope: "row" }, h("a", { href: address(device.id) }, device.name)),
    h("td", null, device.port && placeLink(device.port)),
    h("td", null, capital(device.kind)),
    h("td", null, device.model || UNKNOWN),
    h("td.code", null, device.kind === "host" ? "this host" : device.id),
    h("td.figure", null, quantity(device.hottest, "C")),
    h("td.figure", null, portsUp(device.ports)),
    h("td", null, h("div.badges", null,
      device.reachability === "Unreachable"
        ? badge("Critical", "unreachable")
        : portTroubles(device.ports))));
}

function deviceTable(list) {
  const columns =
    ["Health", "Name", "At port", "Kind", "Model", "GUID", "Hottest", "Ports up", "Notes"];
  const heading = (title) =>
    h(["Hottest", "Ports up"].includes(title) ? "th.figure" : "th", { scope: "col" }, title);

  if (!list.count) return h("p.quiet", null, "No device matches.");
  return [
    h("div.scrolls", null, h("table", null,
      h("thead", null, h("tr", null, columns.map(heading))),
      h("tbody", null, list.devices.map(deviceRow)))),
    pager(list, list.devices.length),
  ];
}

// Where Enter in the search leads: to a cable's port, to a host's switch port, or to the device.
export function onlyResult({ devices, count }) {
  const exact = devices.filter((device) => device.isExact);
  if (count !== 1 && exact.length !== 1) return null;
  const [{ id, port }] = devices;
  return port ? address(port.device, port.guid, port.number) : address(id);
}

export function showOverview(summary, list) {
  const { ports, alarmCount } = summary;

  render("tiles",
    tile("Health", badge(summary.health), [],
      `${whole(alarmCount)} active alarm${alarmCount === 1 ? "" : "s"}`),
    deviceTile("Switches", summary.switches),
    deviceTile("Adapters", summary.adapters),
    tile("Ports up", portsUp(ports), portTroubles(ports), `${whole(ports.Unused)} more unused`));
  render("alarms", alarmList(summary));
  render("devices", deviceTable(list));
}
