// The panel about the chosen port: its link, peer, traffic, cable and counters.

import { h, render } from "./dom.js";
import {
  address, badge, bitRate, capital, facts, isKnown, number, quantity, spaced, UNKNOWN, whole,
} from "./format.js";

const MONITOR_TITLES = { RXPower: "Light in", TXPower: "Light out" };
const CONDITION_HEALTHS = { Up: "OK", Down: "Critical", Unknown: "Unknown" };

const isFault = (health) => health === "Warning" || health === "Critical";

function traffic({ bitsPerSecond, load }) {
  return [bitRate(bitsPerSecond),
    isKnown(load) && h("progress", { max: 100, value: load, title: `${number(load)}%` })];
}

function link(port) {
  const { peer } = port;

  return facts([
    [["Up", "Starting"].includes(port.condition) ? "Peer" : "Last peer", peer &&
      h("a", { href: address(peer.device, peer.guid, peer.number) },
        `${peer.deviceName}, ${peer.name}`)],
    ["Link", port.speed && `${port.lanes}x ${port.speed}, ${bitRate(port.bitsPerSecond)}`],
    ["Physical state", spaced(port.physicalState) || UNKNOWN],
    ["LID", port.lid],
    ["Chip port", port.label !== port.number && `${port.number} of ${port.guid}`],
    ["Sent", traffic(port.sent)],
    ["Received", traffic(port.received)],
  ]);
}

function monitor({ name, unit, health, values }) {
  const text = values.map((value, i) =>
    (i === values.length - 1 ? quantity(value, unit) : number(value))).join(" · ");

  return [MONITOR_TITLES[name] || name,
    values.some(isKnown) && (isFault(health) ? badge(health, text) : text)];
}

function cable({ cable: plug, isInternal }) {
  if (isInternal) return h("p.quiet", null, "An internal link has none.");
  if (!plug) return h("p.quiet", null, "There is no current reading.");
  if (!plug.isPlugged) return h("p.quiet", null, "The cage is empty.");

  const power = isKnown(plug.watts) && `up to ${quantity(plug.watts, "W")}` +
    (isKnown(plug.budgetWatts) ? `; the cage gives ${quantity(plug.budgetWatts, "W")}` : "");

  return facts([
    ["Fault", plug.fault && badge("Critical", spaced(plug.fault))],
    ["Product", [plug.vendor, plug.partNumber].filter(Boolean).join(" ")],
    ["Serial", plug.serial],
    ["Type", [plug.form, spaced(plug.medium), isKnown(plug.metres) && quantity(plug.metres, "m")]
      .filter(Boolean).join(", ")],
    ["Power", power && plug.isOverBudget ? badge("Warning", power) : power],
    ...plug.monitors.map(monitor),
  ]);
}

function counter({ name, total, isError, isSaturated }) {
  const text = whole(BigInt(total));

  if (isSaturated) return [name, badge("Warning", `at least ${text}`)];
  return [name, isError && total !== "0" ? h("strong", null, text) : text];
}

// Errors that have happened come first.
function counters(list) {
  const rank = ({ isError, total }) => (isError ? (total === "0" ? 2 : 0) : 1);

  if (!list.length) return h("p.quiet", null, "There is no current reading.");
  return h("div.counters", null, facts(list.sort((a, b) => rank(a) - rank(b)).map(counter)));
}

export function showPort(port, chosen) {
  if (!port) {
    render("port", h("p.quiet", null, chosen.guid
      ? "There is no such port."
      : "Choose a port to see its peer, cable and counters."));
    return;
  }
  render("port",
    h("div.heading", null, h("h2", null, port.name.includes("/") ? port.name : capital(port.name)),
      h("div.badges", null,
        badge(CONDITION_HEALTHS[port.condition] || "Notice", port.condition),
        port.isDegraded && badge("Warning", "Degraded"),
        isFault(port.health) && badge(port.health))),
    link(port),
    h("h3", null, "Cable"), cable(port),
    h("h3", null, "Counters"), counters(port.counters));
}
