// The fabric by tier, spines above leaves. Hosts are counted in their leaf's box.
import { read } from "./api.js";
import { byId, h } from "./dom.js";
import { address, card, isKnown, loadClass, loadSteps, MARKS, whole } from "./format.js";

const BOX = { width: 132, height: 44, gap: 8, tierGap: 56 };
const LONGEST_NAME = 16;
const ROOT_MARK = "◆";

// Gives each box its x and y, and returns the height of them all.
function layOut(boxes, width) {
  const perRow = Math.max(1, Math.floor(width / (BOX.width + BOX.gap)));
  const tiers = [...new Set(boxes.map((box) => box.tier))].sort((a, b) => b - a);
  let y = BOX.gap;
  for (const tier of tiers) {
    const members = boxes.filter((box) => box.tier === tier);
    const columns = Math.ceil(members.length / Math.ceil(members.length / perRow));
    members.forEach((box, i) => {
      box.x = (i % columns + 0.5) * width / columns;
      box.y = y + Math.floor(i / columns) * (BOX.height + BOX.gap) + BOX.height / 2;
    });
    y = members[members.length - 1].y + BOX.height / 2 + BOX.tierGap;
  }
  return y - BOX.tierGap + BOX.gap;
}

// The end of a name is what tells neighbours apart.
function shorten(name) {
  const short = name.replace(/^MF0;([^:]+):.*/, "$1");
  return short.length > LONGEST_NAME ? `…${short.slice(1 - LONGEST_NAME)}` : short;
}

function lookOf({ health, load }, colouring) {
  const isFaulty = health === "Warning" || health === "Critical";
  return colouring === "load"
    ? `${isKnown(load) ? loadClass(load) : "unknown"}${isFaulty ? ".faulty" : ""}`
    : health.toLowerCase();
}

const describe = (name, { health, load, hasRoot }, ...more) => [
  `${name}: ${health}`, ...more, isKnown(load) && `load up to ${Math.round(load)}%`,
  hasRoot && "congestion starts here",
].filter(Boolean).join(", ");

function drawBox(box, colouring) {
  const hosts = box.hosts > 0 && (box.hostsDown
    ? `${box.hostsDown} of ${whole(box.hosts)} hosts down`
    : `${whole(box.hosts)} host${box.hosts === 1 ? "" : "s"}`);
  const members = box.group && `${box.switches} switches`;
  const name = box.group ? `${box.name} to ${box.lastName}` : box.name;
  const title = describe(name, box, members, hosts);
  const mark = MARKS[box.hostsDown && box.health === "OK" ? "Notice" : box.health];
  const note = colouring === "load" && isKnown(box.load)
    ? `${Math.round(box.load)}%` : members || hosts || "";
  return h(`svg:a.box.${lookOf(box, colouring)}${box.hasRoot ? ".root" : ""}`, {
    href: box.group ? `#/map?group=${box.group}&colouring=${colouring}` : address(box.id),
    "aria-label": title,
    "data-key": box.id,
  },
  h("svg:title", null, title),
  h("svg:rect", { x: box.x - BOX.width / 2, y: box.y - BOX.height / 2,
    width: BOX.width, height: BOX.height, rx: 6 }),
  h("svg:text.name", { x: box.x, y: box.y - 3 }, `${shorten(box.name)}${box.group ? " …" : ""}`),
  h("svg:text", { x: box.x, y: box.y + 13 },
    `${mark} ${box.hasRoot ? `${ROOT_MARK} ` : ""}${note}`));
}

const isNotable = (line) => line.hasRoot || ["Warning", "Critical"].includes(line.health);

function drawLine(line, boxes, colouring) {
  const [a, b] = [boxes[line.from], boxes[line.to]];
  const title = describe(`${a.name} to ${b.name}`, line,
    `${line.cables} cable${line.cables === 1 ? "" : "s"}`);
  const d = a.y === b.y
    ? `M${a.x} ${a.y}Q${(a.x + b.x) / 2} ${a.y - 1.6 * BOX.height} ${b.x} ${b.y}`
    : `M${a.x} ${a.y}L${b.x} ${b.y}`;
  return h(`svg:a.line.${lookOf(line, colouring)}${line.hasRoot ? ".root" : ""}`, {
    href: `#/link/${line.guid}/${line.port}`,
    "aria-label": title,
    "data-key": `${a.id}-${b.id}`,
    tabindex: isNotable(line) ? 0 : -1,
  }, h("svg:title", null, title), h("svg:path.reach", { d }), h("svg:path", { d }));
}

function legend(colouring) {
  const entries = colouring === "load" ? loadSteps()
    : ["OK", "Warning", "Critical", "Unknown"].map((health) =>
      [health.toLowerCase(), `${MARKS[health]} ${health}`]);
  return h("div.legend", null,
    entries.map(([look, text]) => h("span", null, h(`span.swatch.${look}`), text)),
    h("span", null, h("span.swatch.root"), `${ROOT_MARK} congestion starts here`));
}

export const mapView = {
  title: "Map",
  controls: ["colouring"],
  async read({ query: { group, colouring = "state" } }) {
    const { boxes, lines, lineCount } = await read("map", { group });
    if (!boxes.length) return card(null, h("p.quiet", null, "ibmond knows no switch."));
    const width = byId("main").clientWidth - 84;
    const height = layOut(boxes, width);
    lines.sort((a, b) => isNotable(a) - isNotable(b));
    return card(null,
      h("svg:svg.map", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Map" },
        h("svg:g", null, lines.map((line) => drawLine(line, boxes, colouring))),
        h("svg:g", null, boxes.map((box) => drawBox(box, colouring)))),
      legend(colouring),
      h("p.quiet", null,
        boxes.some((box) => box.group) && "Choose a group to see its switches. ",
        lines.length < lineCount &&
          `Of ${whole(lineCount)} connections, only those that are faulty or busy are drawn.`));
  },
};
