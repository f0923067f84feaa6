// Words and small elements that the views share. What ibmond left out is shown as a dash.

import { h } from "./dom.js";

export const UNKNOWN = "–";
export const MARKS = { OK: "✓", Warning: "▲", Critical: "✕", Unknown: "?", Notice: "i" };

const decimals = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 });
const integers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const collator = new Intl.Collator(undefined, { numeric: true });

const LOAD_STEPS = [0, 5, 25, 50, 75];
export const loadClass = (load) => `load${LOAD_STEPS.filter((step) => load >= step).length}`;
export const loadSteps = () => LOAD_STEPS.map((step) => [loadClass(step), `from ${step}%`]);

export const isKnown = (value) => value !== undefined && value !== null;
export const whole = (value) => integers.format(value);
export const byName = (a, b) => collator.compare(a.name, b.name);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

// "PassiveCopper" gives "Passive copper".
export const spaced = (name) =>
  name && name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (start) => ` ${start.toLowerCase()}`);

export function number(value) {
  if (!isKnown(value)) return UNKNOWN;
  return Math.abs(value) >= 100 ? whole(value) : decimals.format(value);
}

export function quantity(value, unit) {
  return isKnown(value) ? `${number(value)}\u00a0${unit === "C" ? "°C" : unit}` : UNKNOWN;
}

export function bitRate(value) {
  const [scale, prefix] =
    [[1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"]].find(([size]) => value >= size) || [1, ""];
  return isKnown(value) ? quantity(value / scale, `${prefix}b/s`) : UNKNOWN;
}

export function duration(seconds) {
  const [size, unit] =
    [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) || [1, "s"];
  return `${Math.floor(seconds / size)}\u00a0${unit}`;
}

export function badge(health, text = health) {
  return h(`span.badge.${health.toLowerCase()}`, null,
    h("span.mark", { "aria-hidden": true }, MARKS[health]), text);
}

export function address(device, guid, port) {
  return guid ? `#/${device}/${guid}/${port}` : `#/${device}`;
}

// Pairs of a term and its value. A pair without a value is left out.
export function facts(pairs) {
  return h("dl", null, pairs.filter(([, value]) => value).map(([term, value]) =>
    h("div", null, h("dt", null, term), h("dd", null, value))));
}

// The values of a set of readings, by name.
export const valuesOf = (readings) =>
  Object.fromEntries(Object.entries(readings).map(([name, { value }]) => [name, value]));

function readingText({ value, unit, isChoice }) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string") return isChoice ? spaced(value) : value;
  if (unit === "s") return duration(value);
  if (unit) return quantity(value, unit);
  return Number.isInteger(value) ? String(value) : value.toExponential(1);
}

// Pairs for facts(): each reading that has a title in ibmond's table of readings.
export const details = (readings = {}) => Object.values(readings)
  .filter(({ title }) => title).map((reading) => [reading.title, readingText(reading)]);

export const moment = (time) => (time
  ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })
  : UNKNOWN);

export const placeLink = ({ device, guid, number, deviceName, name }) =>
  h("a", { href: address(device, guid, number) }, `${deviceName}, ${name}`);

// A place as Redfish has it: a link if it has a port, and otherwise a device.
export function redfishLink(place, text) {
  const guid = place?.GUID?.replaceAll(":", "").toLowerCase();
  if (!guid) return h("span", null, text);
  const href = place.PortNumber ? `#/link/${guid}/${place.PortNumber}` : `#/${guid}`;
  return h("a", { href }, text);
}

// Redfish calls a notice OK.
export const severityBadge = (severity, isSilenced) =>
  badge(isSilenced || severity === "OK" ? "Notice" : severity,
    isSilenced ? "Silenced" : severity.replace("OK", "Notice"));

export const card = (title, ...children) => h("section.card", null,
  title && h("div.heading", null, h("h2", null, title)), children);

export function pager({ count, first, page, lastPage }, shown) {
  const turn = (label, to) =>
    h("button", { "data-page": to, "aria-disabled": (to < 0 || to > lastPage) && "true" }, label);
  return h("div.pager", null,
    h("span.quiet", null, `${whole(first + 1)}–${whole(first + shown)} of ${whole(count)}`),
    lastPage > 0 && [turn("Previous", page - 1), turn("Next", page + 1)]);
}
