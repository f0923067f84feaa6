// One device: what it is, its alarms, its faceplate, and its parts and sensors.

import { actionButton } from "./actions.js";
import { alarmList } from "./alarms.js";
import { byId, h, render } from "./dom.js";
import { showFaceplate } from "./faceplate.js";
import {
  badge, byName, capital, details, facts, isKnown, placeLink, quantity, spaced,
} from "./format.js";
import { showPort } from "./port.js";

const PART_TITLES = {
  supply: "Supplies",
  fan: "Fans",
  "management module": "Management modules",
  leaf: "Leaves",
  spine: "Spines",
  router: "Router blades",
};
const SENSOR_TITLES = {
  Temperature: "Temperatures",
  Fan: "Fan speeds",
  Power: "Power",
  Current: "Currents",
  Voltage: "Voltages",
};

function group(title, items, describe) {
  return items.length > 0 && [
    h("h3", null, title),
    h("ul.readings", null, items.sort(byName).map((item) => {
      const warning = item.limits?.high_warning;
      const limit = isKnown(warning) && `, warns at ${quantity(warning, item.unit)}`;
      return h("li", { title: `${item.name}: ${item.health}${limit || ""}` },
        h("span", null, item.name), badge(item.health, describe(item)));
    })),
  ];
}

function hardware({ id, redundancy, parts, sensors }) {
  const state = (item) => spaced(item.state);
  const reading = (sensor) => quantity(sensor.value, sensor.unit);
  const groups = (titles, items, describe) => Object.entries(titles).map(([kind, title]) =>
    group(title, items.filter((item) => item.kind === kind), describe));

  return [
    h("div.heading", null, h("h2", null, "Hardware"),
      sensors.length > 0 && h("a", { href: `#/sensors/${id}` }, "Charts")),
    !parts.length && !sensors.length &&
      h("p.quiet", null, "No supply, fan or sensor has been read from this device."),
    group("Redundancy", Object.entries(redundancy).map(([name, set]) => ({ name, ...set })), state),
    groups(PART_TITLES, parts, state),
    groups(SENSOR_TITLES, sensors, reading),
  ];
}

function identity(name, ...badges) {
  return [
    h("a", { href: "#/" }, "← All devices"),
    h("div.title", null, h("h1", { tabindex: -1 }, name), badges),
  ];
}

function buttons({ id, name, kind }) {
  return kind !== "host" && h("div.badges", null,
    actionButton("Silence", name, { Devices: id }),
    ["Accept", "Forget", "Replace"].map((action) => actionButton(action, name, { Device: id })));
}

function whyCutOff(cut) {
  const link = cut.isDown ? "Its link is down" : "It does not answer";
  return h("p", null, cut.isUnreachable ? "Cut off: its switch is unreachable" : link,
    ". It is at ", placeLink(cut), ".");
}

const hasPort = (device, port) => device.modules.some((module) =>
  module.ports.some((each) => each.guid === port.guid && each.number === port.number));

export function showDevice(device, port, chosen) {
  byId("device-body").hidden = !device;
  if (!device) {
    render("identity", identity("There is no such device"));
    return;
  }
  render("identity",
    identity(device.name, badge(device.health),
      device.reachability === "Unreachable" && badge("Critical", "unreachable"),
      buttons(device)),
    device.cutAt && whyCutOff(device.cutAt),
    facts([
      ["Kind", capital(device.kind)],
      ["Model", device.model],
      ["GUID", device.kind !== "host" && h("span.code", null, device.id)],
      ...details(device.readings),
      ...details(device.chip),
    ]));
  byId("device-alarms").hidden = !device.alarmCount;
  render("device-alarms", alarmList(device));
  showFaceplate(device, chosen);
  render("hardware", hardware(device));
  showPort(device, port && hasPort(device, port) ? port : null, chosen);
}
