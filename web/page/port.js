// The panel about the chosen port: its link, peer, traffic, cable and counters.

import { byId, h, render } from "./dom.js";
import {
  address, badge, bitRate, capital, details, facts, isKnown, number, placeLink, quantity, spaced,
  valuesOf, whole,
} from "./format.js";
import { linkButtons } from "./repairs.js";

const MONITOR_TITLES = { RXPower: "Light in", TXPower: "Light out" };
const CONDITION_HEALTHS = { Up: "OK", Down: "Critical", Unknown: "Unknown" };

const isFault = (health) => health === "Warning" || health === "Critical";

function traffic(bitsPerSecond, load) {
  return [bitRate(bitsPerSecond),
    isKnown(load) && h("progress", { max: 100, value: load, title: `${number(load)}%` })];
}

function link(port) {
  const { peer } = port;
  const now = valuesOf(port.readings);

  return facts([
    [["Up", "Starting"].includes(port.condition) ? "Peer" : "Last peer", peer && placeLink(peer)],
    ["Link", now.data_bits_per_second &&
      `${now.width}x ${now.speed}, ${bitRate(now.data_bits_per_second)}`],
    ...details(port.readings),
    ["Chip port", port.label !== port.number && `${port.number} of ${port.guid}`],
    ["Sent", traffic(now["sent.bits_per_second"], now["sent.utilization"])],
    ["Received", traffic(now["received.bits_per_second"], now["received.utilization"])],
  ]);
}

function monitor([name, { unit, health, values }]) {
  const text = values.map((value, i) =>
    (i === values.length - 1 ? quantity(value, unit) : number(value))).join(" · ");

  return [MONITOR_TITLES[name] || name,
    values.some(isKnown) && (isFault(health) ? badge(health, text) : text)];
}

function cable(port) {
  const plug = valuesOf(port.cable);

  if (port.isInternal) return h("p.quiet", null, "An internal link has none.");
  if (!isKnown(plug.plugged)) return h("p.quiet", null, "There is no current reading.");
  if (!plug.plugged) return h("p.quiet", null, "The cage is empty.");

  const power = isKnown(plug.max_watts) && `up to ${quantity(plug.max_watts, "W")}` +
    (isKnown(plug.budget_watts) ? `; the cage gives ${quantity(plug.budget_watts, "W")}` : "");
  const length = isKnown(plug.length_metres) && quantity(plug.length_metres, "m");

  return facts([
    ["Fault", plug.firmware_verdict && badge("Critical", spaced(plug.firmware_verdict))],
    ["Product", [plug.vendor, plug.part_number].filter(Boolean).join(" ")],
    ...details(port.cable),
    ["Type", [plug.form, spaced(plug.medium), length].filter(Boolean).join(", ")],
    ["Power", power && plug.over_budget ? badge("Warning", power) : power],
    ...Object.entries(port.monitors).map(monitor),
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

export function showPort(device, port, chosen) {
  byId("port").classList.toggle("chosen", Boolean(chosen.guid));
  if (!port) {
    render("port", h("p.quiet", null, chosen.guid
      ? "There is no such port."
      : "Choose a port to see its peer, cable and counters."));
    return;
  }
  render("port",
    h("div.heading", null, h("h2", null, port.name.includes(" ") ? capital(port.name) : port.name),
      h("div.badges", null,
        badge(CONDITION_HEALTHS[port.condition] || "Notice", port.condition),
        port.isDegraded && badge("Warning", "Degraded"),
        isFault(port.health) && badge(port.health))),
    link(port),
    h("p", null,
      h("a", { href: `#/link/${port.guid}/${port.number}` }, "Both ends, verdict and charts")),
    linkButtons(port.guid, port.number, `${device.name} ${port.name}`),
    h("h3", null, "Cable"), cable(port),
    h("h3", null, "Counters"), counters(port.counters),
    h("a.close", { href: address(device.id), "aria-label": "Close" }, "✕"));
}
