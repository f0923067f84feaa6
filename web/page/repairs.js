// The repair list, and one link with both its ends. ibmond judges; this only shows.
import { actionButton } from "./actions.js";
import { readRedfish, Refusal } from "./api.js";
import { h } from "./dom.js";
import {
  card, facts, isKnown, moment, quantity, redfishLink, severityBadge, spaced, UNKNOWN, whole,
} from "./format.js";
import { portCharts } from "./history.js";

const OEM = "Managers/ibmond/Oem/Ibmond";

const repairFacts = (repair) => facts([
  ["Suspect", repair.Suspect === "Unknown" ? "Not known" : repair.Suspect],
  ["Part", repair.PartNumber],
  ["Serial", repair.SerialNumber],
  ["Since", moment(repair.Since)],
  ["Pulling it", repair.Cost],
  ["To take it out", repair.Command && h("span.code", null, repair.Command)],
]);

const repairRow = (repair) => h("li", { "data-key": repair.AlarmId },
  severityBadge(repair.Severity, repair.Silenced),
  h("div.repair", null, h("strong", null, redfishLink(repair.Place, repair.Where)),
    h("p", null, repair.Remedy), h("p.quiet", null, repair.Evidence), repairFacts(repair)));

export const repairsView = {
  title: "Repairs",
  controls: [],
  async read() {
    const { Repairs, RepairCount, Current } = await readRedfish(`${OEM}/Repairs`);
    if (!Repairs.length) {
      return card(null, h("p.quiet", null,
        Current ? "No alarm calls for a repair." : "Not known: ibmond has no current readings."));
    }
    return card(RepairCount > Repairs.length
      ? `The most urgent ${Repairs.length} of ${whole(RepairCount)}` : "Most urgent first",
    h("ul.alarms", null, Repairs.map(repairRow)));
  },
};

const rate = (value) => isKnown(value) && (value ? value.toExponential(1) : "0");
const rateAndLimit = (end, name) => isKnown(end.physical?.[name]) &&
  `${rate(end.physical[name])}${end.limits?.[name] ? `, limit ${rate(end.limits[name])}` : ""}`;

const ROWS = {
  "State": (end) => spaced(end.condition),
  "Rate": (end) => end.width && `${end.width}x ${end.speed}`,
  "FEC": (end) => end.fec,
  "Obstacle": (end) => end.obstacle?.reason,
  "Module": ({ cable }) => [cable.vendor, cable.part_number].filter(Boolean).join(" "),
  "Serial": (end) => end.cable.serial,
  "Temperature": ({ cable }) => isKnown(cable.celsius) && quantity(cable.celsius, "C"),
  "Light sent, dBm": (end) => end.sent_dbm.join(" · "),
  "Light received, dBm": (end) => end.received_dbm.join(" · "),
  "Raw error rate": (end) => rateAndLimit(end, "raw_rate"),
  "Raw rate by lane": (end) => end.lane_rates.map((each) => rate(each) || UNKNOWN).join(" · "),
  "Effective error rate": (end) => rateAndLimit(end, "effective_rate"),
  "Symbol error rate": (end) => rateAndLimit(end, "symbol_rate"),
  "Most errors in a block": ({ physical }) => isKnown(physical?.fec_tail) &&
    `${physical.fec_tail} of ${physical.fec_correctable}`,
  "Last drops": ({ drops }) => drops.length > 0 && drops.map((drop) =>
    h("div", null, `${moment(drop.time)}: ${drop.reason || "no reason given"}`)),
};

function endsTable(ends) {
  const rows = Object.entries(ROWS).map(([title, text]) => [title, ends.map(text)]);
  return h("table.ends", null,
    h("thead", null, h("tr", null, h("td"), ends.map((end) => h("th", { scope: "col" },
      h("a", { href: `#/${end.node_guid}/${end.node_guid}/${end.number}` },
        `${end.chassis_name} ${end.title}`))))),
    h("tbody", null, rows.filter(([, cells]) => cells.some(Boolean)).map(([title, cells]) =>
      h("tr", null, h("th", { scope: "row" }, title),
        cells.map((cell) => h("td", null, cell || UNKNOWN))))));
}

export function linkButtons(guid, Port, subject) {
  return h("div.badges", null,
    actionButton("Silence", subject, { Devices: guid, Port }),
    ["Accept", "Forget"].map((name) => actionButton(name, subject, { Device: guid, Port })));
}

// Without a history, the link is still shown.
function explainRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  return card(null, h("p.quiet", null, error.message));
}

// #/link/GUID/PORT
export const linkView = {
  title: "Link",
  controls: ["since"],
  since: "1h",
  async read({ words: [guid, port], query: { since } }) {
    const link = await readRedfish(`${OEM}/Links/${encodeURIComponent(`${guid}-${port}`)}`);
    const ends = link.Ends.filter(Boolean);
    const here = `${ends[0].chassis_name} ${ends[0].title}`;
    return [
      card("Verdict", h("div.repair", null, h("p", null, h("strong", null, link.Verdict)),
        link.Alarms.map((text) => h("p.quiet", null, text)),
        link.Repair && repairFacts(link.Repair), linkButtons(guid, Number(port), here))),
      card(null, endsTable(ends)),
      h("h2", null, `At ${here}`,
        ends[1] && [" · ", h("a",
          { href: `#/link/${ends[1].node_guid}/${ends[1].number}?since=${since}` },
          "see the far end")]),
      await portCharts(guid, port, since).catch(explainRefusal),
    ];
  },
};
