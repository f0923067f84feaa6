// A device's ports as on its front: odd numbers above, even ones below. Each state has a mark of
// its own as well as a colour.

import { queryOf } from "./api.js";
import { byId, h, render } from "./dom.js";
import { address, capital, isKnown, loadClass, loadSteps, MARKS } from "./format.js";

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
const PORTS_PER_BLOCK = 6;

function lookOf(port) {
  if (port.condition !== "Up") return port.condition.toLowerCase();
  if (port.health === "Critical") return "critical";
  return port.health === "Warning" || port.isDegraded ? "warning" : "up";
}

const isChosen = (port, chosen) => port.guid === chosen.guid && String(port.number) === chosen.port;

function drawPort(device, port, chosen, isTabStop) {
  const look = lookOf(port);
  const load = isKnown(port.load) && `${Math.round(port.load)}%`;
  const title = [`${port.name}: ${LOOKS[look].word}`, load && `load ${load}`,
    port.peerName && `to ${port.peerName}`].filter(Boolean).join(", ");
  let [style, mark] = [look, LOOKS[look].mark];

  if (chosen.colouring === "load" && port.condition === "Up") {
    [style, mark] = load ? [loadClass(port.load), load] : ["unknown", LOOKS.unknown.mark];
    if (look !== "up") [style, mark] = [`${style}.faulty`, `${LOOKS[look].mark}${load || ""}`];
  }
  const query = queryOf({ colouring: chosen.colouring, internal: chosen.internal });
  return h(`a.port.${style}`, {
    href: `${address(device.id, port.guid, port.number)}${query && `?${query}`}`,
    "data-key": `${port.guid}/${port.number}`,
    title,
    "aria-label": title,
    "aria-current": isChosen(port, chosen) && "true",
    tabindex: isTabStop ? 0 : -1,
  }, h("b", null, port.label), h("small", null, mark));
}

function blocks(cells) {
  const count = Math.ceil(cells.length / PORTS_PER_BLOCK);

  return h("div.cages", null, Array.from({ length: count }, (_, i) =>
    h("div.block", null, cells.slice(i * PORTS_PER_BLOCK, (i + 1) * PORTS_PER_BLOCK))));
}

function legend(colouring) {
  const entry = (style, mark, word) =>
    h("span", null, h(`span.port.${style}`, null, h("small", null, mark)), word);

  return colouring === "load"
    ? [loadSteps().map(([style, word]) => entry(style, "", word)),
      h("span", null, "of the link's rate, in the busier direction")]
    : Object.entries(LOOKS).map(([look, { mark, word }]) => entry(look, mark, word));
}

// The rows to draw. An internal link that is faulty or chosen is never hidden.
function rowsOf(device, chosen) {
  const isDull = (port) =>
    ["up", "unused", "unknown"].includes(lookOf(port)) && !isChosen(port, chosen);

  return device.modules.flatMap((module) => {
    const name = module.slotKind ? `${capital(module.slotKind)} ${module.slot}`
      : module.plane ? `Plane ${module.plane}` : module.adapter;
    const front = module.ports.filter((port) => !port.isInternal).sort((a, b) => a.label - b.label);
    const internal = module.ports.filter((port) => port.isInternal);
    const chips = [...new Set(internal.map((port) => port.chip))];
    const rows = [{ name, ports: front }, ...chips.map((chip) => ({
      name: capital(
        [name, chips.length > 1 && `chip ${chip}`, "internal"].filter(Boolean).join(", ")),
      ports: internal.filter((port) => port.chip === chip),
    })).filter(({ ports }) => chosen.internal || !ports.every(isDull))];

    return rows.filter((row) => row.ports.length);
  });
}

export function showFaceplate(device, chosen) {
  const rows = rowsOf(device, chosen);
  const ports = rows.flatMap((row) => row.ports);
  // One stop for the Tab key; the arrow keys lead on from there.
  const tabStop = ports.find((port) => isChosen(port, chosen)) || ports[0];

  byId("internal-option").hidden =
    !device.modules.some((module) => module.ports.some((port) => port.isInternal));
  render("faceplate", rows.map((row) => h("div.module", { "data-key": row.name },
    row.name && h("span.slot", null, row.name),
    blocks(row.ports.map((port) => drawPort(device, port, chosen, port === tabStop))))));
  render("legend", legend(chosen.colouring));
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
