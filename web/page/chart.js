// A chart of steps from the history. A step without a value is a gap: no line crosses it.
import { byId, h } from "./dom.js";
import { moment } from "./format.js";

const HEIGHT = 150;
const MARGIN = { left: 72, right: 8, top: 14, bottom: 20 };
const PLOT_HEIGHT = HEIGHT - MARGIN.top - MARGIN.bottom;
const WIDE = 900; // from this width of the page, charts stand in pairs

// The values of one metric by the start of their step, optionally of one sensor only.
export function seriesOf(report, metric, uri = "") {
  return new Map((report.MetricValues || [])
    .filter((value) => value.MetricId === metric && (value.MetricProperty || "").startsWith(uri))
    .map((value) => [Date.parse(value.Timestamp), Number(value.MetricValue)]));
}

// A count of 0 has no value in a report. It is 0 wherever the counters were read.
export function countsOf(report, metric) {
  const read = [...seriesOf(report, "TXBitsPerSecond").keys()].map((time) => [time, 0]);
  return new Map([...read, ...seriesOf(report, metric)]);
}

// Each value is a level over its whole step.
function outline(values, step, x, y) {
  return [...values].sort(([a], [b]) => a - b).map(([time, value]) =>
    `${values.has(time - step) ? "L" : "M"}${x(time)} ${y(value)}H${x(time + step)}`).join("");
}

function gaps(lines, { since, until, step }, x) {
  const found = [];
  for (let time = since - since % step; time < until; time += step) {
    if (lines.some(({ values }) => values.has(time))) continue;
    if (found[found.length - 1]?.end === time) found[found.length - 1].end += step;
    else found.push({ start: time, end: time + step });
  }
  return found.map(({ start, end }) => h("svg:rect.gap",
    { x: x(start), y: MARGIN.top, width: x(end) - x(start), height: PLOT_HEIGHT },
    h("svg:title", null, "No readings")));
}

function eventMark({ Created, Severity, Alarm }, x) {
  const look = Alarm.Transition === "Raised"
    ? Severity.replace("OK", "notice").toLowerCase() : "ok";
  return h(`svg:path.event.${look}`, { d: `M${x(Date.parse(Created))} ${MARGIN.top}l-5 -10h10z` },
    h("svg:title", null, `${moment(Created)}: ${Alarm.Text}`));
}

function timeLabel(time, length) {
  return new Date(time).toLocaleString(undefined, length > 2 * 86400e3
    ? { month: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit" });
}

// lines: { name, values }. With isLog, only values above 0 can be shown. Returns nothing if no
// line has a value.
export function chart({ title, lines, format, isLog }, report, events) {
  const { Since, Until, StepSeconds } = report.Oem.Ibmond;
  const period = { since: Date.parse(Since), until: Date.parse(Until), step: 1000 * StepSeconds };
  const all = lines.flatMap(({ values }) => [...values.values()])
    .filter((each) => !isLog || each > 0);
  if (!all.length) return null;

  const room = byId("main").clientWidth;
  const width = (room > WIDE ? room / 2 : room) - 66;
  const [scale, unscale] = isLog ? [Math.log10, (power) => 10 ** power] : [Number, Number];
  const low = isLog ? Math.floor(scale(Math.min(...all))) - 1 : Math.min(0, ...all);
  const high = isLog ? Math.ceil(scale(Math.max(...all))) : 1.1 * Math.max(...all) || 1;
  const within = (share) => Math.min(1, Math.max(0, share));
  const x = (time) => MARGIN.left + (width - MARGIN.left - MARGIN.right) *
    within((time - period.since) / (period.until - period.since));
  const y = (value) => HEIGHT - MARGIN.bottom - PLOT_HEIGHT *
    within((scale(value) - low) / (high - low));

  return h("figure.card", null,
    h("figcaption", null, h("h2", null, title), lines.map(({ name }, i) =>
      h("span", null, h(`span.swatch.series${i}`), name))),
    h("svg:svg.chart", {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-label": `${title}, from ${format(Math.min(...all))} to ${format(Math.max(...all))}`,
    },
    gaps(lines, period, x),
    [low, (low + high) / 2, high].map(unscale).map((value) => [
      h("svg:path.grid", { d: `M${MARGIN.left} ${y(value)}H${width - MARGIN.right}` }),
      h("svg:text.end", { x: MARGIN.left - 6, y: y(value) + 4 }, format(value)),
    ]),
    [["start", 0], ["middle", 0.5], ["end", 1]].map(([anchor, share]) => {
      const length = period.until - period.since;
      const time = period.since + share * length;
      return h(`svg:text.${anchor}`, { x: x(time), y: HEIGHT - 4 }, timeLabel(time, length));
    }),
    lines.map(({ values }, i) =>
      h(`svg:path.series${i}`, { d: outline(values, period.step, x, y) })),
    events.map((event) => eventMark(event, x))));
}
