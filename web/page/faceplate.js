// A device's ports as on its front: odd numbers above, even ones below. Each state has a mark of
// its own as well as a colour.

import { byId, h, render } from "./dom.js";
import { address, capital, isKnown, MARKS } from "./format.js";

const LOOKS = {
  up: { mark: "●", word: "up" },
  starting: { mark: "◐", word: "starting" },
  warning: { mark: MARKS.Warning, word: "warning" },
  critical: { mark: "!", word: "critical" },
  down: { mark: MARKS.Critical, word: "down" },
  disabled: { mark: "⊘", word: "disabled" },
  nolink: { mark: "○", word: "no link" },
  unused: { mark: "", word: "unused" },
  unknown: { mark: MARKS.Unknown, word: "unknown" },
};
const LOAD_STEPS = [0, 5, 25, 50, 75];
const PORTS_PER_BLOCK = 6;

function lookOf(port) {
  if (port.condition !== "Up") return port.condition.toLowerCase();
  if (port.health === "Critical") return "critical";
  return port.health === "Warning" || port.isDegraded ? "warning" : "up";
}

const loadClass = (load) => `load${LOAD_STEPS.filter((step) => load >= step).length}`;

function drawPort(device, port, isChosen, isTabStop) {
  const look = lookOf(port);
  const load = isKnown(port.load) && `${Math.round(port.load)}%`;
  const title = [`${port.name}: ${LOOKS[look].word}`, load && `load ${load}`,
    port.peerName && `to ${port.peerName}`].filter(Boolean).join(", ");
  let [style, mark] = [look, LOOKS[look].mark];

  if (byId("colouring").value === "load" && port.condition === "Up") {
    [style, mark] = load ? [loadClass(port.load), load] : ["unknown", LOOKS.unknown.mark];
  }
  return h(`a.port.${style}`, {
    href: address(device.id, port.guid, port.number),
    title,
    "aria-label": title,
    "aria-current": isChosen && "true",
    tabindex: isTabStop ? 0 : -1,
  }, h("b", null, port.label), h("small", null, mark));
}

function blocks(cells) {
  const count = Math.ceil(cells.length / PORTS_PER_BLOCK);

  return h("div.cages", null, Array.from({ length: count }, (_, i) =>
    h("div.block", null, cells.slice(i * PORTS_PER_BLOCK, (i + 1) * PORTS_PER_BLOCK))));
}

function legend() {
  const entry = (style, mark, word) =>
    h("span", null, h(`span.port.${style}`, null, h("small", null, mark)), word);

  return byId("colouring").value === "load"
    ? [LOAD_STEPS.map((step) => entry(loadClass(step), "", `from ${step}%`)),
      h("span", null, "of the link's rate, in the busier direction")]
    : Object.entries(LOOKS).map(([look, { mark, word }]) => entry(look, mark, word));
}

// The rows to draw. An internal link that is faulty or chosen is never hidden.
function rowsOf(device, isChosen) {
  const isDull = (port) => ["up", "unused", "unknown"].includes(lookOf(port)) && !isChosen(port);

  return device.modules.flatMap((module) => {
    const name = module.slotKind ? `${capital(module.slotKind)} ${module.slot}`
      : module.plane ? `Plane ${module.plane}` : module.adapter;
    const front = module.ports.filter((port) => !port.isInternal).sort((a, b) => a.label - b.label);
    const internal = module.ports.filter((port) => port.isInternal);
    const rows = [{ name, ports: front }];

    if (byId("internal").checked || !internal.every(isDull)) {
      rows.push({ name: name ? `${name}, internal` : "Internal", ports: internal });
    }
    return rows.filter((row) => row.ports.length);
  });
}

export function showFaceplate(device, chosen) {
  const isChosen = (port) => port.guid === chosen.guid && String(port.number) === chosen.port;
  const rows = rowsOf(device, isChosen);
  const ports = rows.flatMap((row) => row.ports);
  // One stop for the Tab key; the arrow keys lead on from there.
  const tabStop = ports.find(isChosen) || ports[0];

  byId("internal-option").hidden =
    !device.modules.some((module) => module.ports.some((port) => port.isInternal));
  render("faceplate", rows.map((row) => h("div.module", null,
    row.name && h("span.slot", null, row.name),
    blocks(row.ports.map((port) => drawPort(device, port, isChosen(port), port === tabStop))))));
  render("legend", legend());
}

// Moves the focus to the nearest port in the direction of an arrow key.
export function steer(event) {
  const direction =
    { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];

  if (!direction || event.altKey) return;
  const [dx, dy] = direction;
  const from = event.target.getBoundingClientRect();
  const ahead = [...byId("faceplate").querySelectorAll("a")].map((port) => {
    const to = port.getBoundingClientRect();
    const [x, y] = [to.x - from.x, to.y - from.y];
    return { port, along: x * dx + y * dy, across: Math.abs(x * dy + y * dx) };
  }).filter(({ along }) => along > 1);

  event.preventDefault();
  ahead.sort((a, b) => a.along + 3 * a.across - (b.along + 3 * b.across));
  if (ahead.length) ahead[0].port.focus();
}
