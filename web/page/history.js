// Which charts a port, a device's sensors and the whole fabric have.
import { readHistory, readRedfish } from "./api.js";
import { chart, countsOf, seriesOf } from "./chart.js";
import { h } from "./dom.js";
import { bitRate, card, number, quantity } from "./format.js";

const STEPS = 120;
const FABRIC_STEPS = 45;
const MOST_MARKS = 200;
const rate = (value) => value.toExponential(0);

const TRAFFIC = { title: "Traffic", format: bitRate, metrics: {
  TXBitsPerSecond: "sent", RXBitsPerSecond: "received", TXLostBitsPerSecond: "lost by waiting" } };
const ERRORS = { title: "Errors in each step", format: number, isCount: true, metrics: {
  SymbolErrors: "symbol errors", RXErrors: "receive errors", TXDiscards: "discards" } };
const DROPS = { title: "Drops in each step", format: number, isCount: true, metrics: {
  Drops: "drops" } };
const PORT_CHARTS = [TRAFFIC, ERRORS, DROPS,
  { title: "Bit error rate", format: rate, isLog: true, metrics: {
    RawBitErrorRate: "raw", EffectiveBitErrorRate: "effective", SymbolBitErrorRate: "symbol" } },
  { title: "Weakest light", format: (value) => quantity(value, "mW"), metrics: {
    TXLightMilliWatts: "sent", RXLightMilliWatts: "received" } },
  { title: "Module temperature", format: (value) => quantity(value, "C"), metrics: {
    ModuleCelsius: "highest" } },
];
const FABRIC_CHARTS = [
  { title: "Traffic of all ports", format: bitRate, metrics: { TXBitsPerSecond: "sent" } },
  { title: "Congestion", format: bitRate, metrics: { TXLostBitsPerSecond: "lost by waiting" } },
  ERRORS, DROPS,
];

const SENSOR_UNITS = [["Celsius", "C"], ["Watts", "W"]];

const metricsOf = (charts) => charts.flatMap(({ metrics }) => Object.keys(metrics)).join(",");

async function readEvents(Since, Devices) {
  return (await readHistory("Events", { Since, Devices, Limit: MOST_MARKS })).Oem.Ibmond.Events;
}

function arrange(figures, events) {
  return figures.some(Boolean)
    ? [h("div.charts", null, figures), h("p.quiet", null, "Shaded: no readings. ▼ marks an event",
      events.length >= MOST_MARKS ? `, for the last ${MOST_MARKS}.` : ".")]
    : card(null, h("p.quiet", null, "The history has no readings of this period."));
}

function draw(charts, report, events) {
  return arrange(charts.map((each) => chart({
    ...each,
    lines: Object.entries(each.metrics).map(([metric, name]) =>
      ({ name, values: (each.isCount ? countsOf : seriesOf)(report, metric) })),
  }, report, events)), events);
}

export async function portCharts(guid, Port, Since) {
  const report = await readHistory(`Ports-${guid}`,
    { Port, Since, Steps: STEPS, Metrics: metricsOf(PORT_CHARTS) });
  const isHere = (place) => place?.GUID?.replaceAll(":", "").toLowerCase() === guid &&
    [null, Number(Port)].includes(place.PortNumber);
  return draw(PORT_CHARTS, report, (await readEvents(Since, guid))
    .filter(({ Alarm }) => isHere(Alarm.Place) || isHere(Alarm.Peer)));
}

export const fabricView = {
  title: "History",
  controls: ["since"],
  since: "1h",
  lastsMs: 60000,
  async read({ query: { since } }) {
    const report = await readHistory("Fabric",
      { Since: since, Steps: FABRIC_STEPS, Metrics: metricsOf(FABRIC_CHARTS) });
    return draw(FABRIC_CHARTS, report, await readEvents(since));
  },
};

// #/sensors/CHASSIS. A director's boards and a host's cards have sensors of their own.
export const sensorsView = {
  title: "Sensors",
  controls: ["since"],
  since: "1h",
  lastsMs: 60000,
  async read({ words: [id], query: { since } }) {
    const chassis = await readRedfish(`Chassis/${encodeURIComponent(id)}`);
    const inner = (chassis.Links?.Contains || []).map((link) => link["@odata.id"].split("/").pop());
    const sensors = chassis.Sensors
      ? (await readRedfish(`Chassis/${chassis.Id}/Sensors`, { $expand: "." })).Members : [];
    const report = await readHistory(`Sensors-${chassis.Id}`, { Since: since, Steps: STEPS });
    const events = id === "host" ? [] : await readEvents(since, id.split("-")[0]);
    const figures = sensors.flatMap((sensor) => SENSOR_UNITS.map(([metric, unit]) => chart({
      title: sensor.Name,
      format: (value) => quantity(value, unit),
      lines: [["mean", metric], ["highest", `Peak${metric}`]].map(([name, each]) =>
        ({ name, values: seriesOf(report, each, `${sensor["@odata.id"]}#`) })),
    }, report, events)));
    return [
      card(chassis.Name, h("div.badges", null,
        h("a", { href: `#/${id.split("-")[0]}` }, "← The device"),
        inner.map((part) => h("a.badge", { href: `#/sensors/${part}?since=${since}` },
          part.split("-").pop())))),
      arrange(figures, events),
    ];
  },
};
