// What the history answers in words: the events, the report, and "was it the fabric?".
import { readHistory } from "./api.js";
import { h } from "./dom.js";
import { badge, card, moment, redfishLink, severityBadge, whole } from "./format.js";

const MOST_EVENTS = 1000;
const MOST_FINDINGS = 50;
const SECTIONS = {
  found: "Found, worst first",
  broke: "Broke",
  recovered: "Recovered",
  withdrawn: "No longer applies",
  still_open: "Still open from before",
  worse: "Links that got worse than in the period before",
};

function findingRow({ Severity, Silenced, Place, Text, FirstTime, LastTime, Count, Kind }) {
  const times = [...new Set([FirstTime, LastTime].filter(Boolean).map(moment))].join(" to ");
  return h("li", null,
    Severity ? severityBadge(Severity, Silenced) : badge("Notice", Kind.replaceAll("_", " ")),
    h("div", null, redfishLink(Place, Text),
      h("div.quiet", null, times, Kind === "alarm" && Count > 1 && `, ${whole(Count)} times`)));
}

function findings(answer, ifNone) {
  const { Since, Until, ObservedPercent, SectionCounts, Findings, HostCount, UnknownHosts } =
    answer;
  const sections = Object.entries(SECTIONS).filter(([name]) => SectionCounts[name]);
  return [
    card(null, h("p", null,
      `${moment(Since)} to ${moment(Until)}. ibmond observed ${ObservedPercent}% of that time.`,
      HostCount > 0 && ` These ${whole(HostCount)} hosts can use ${whole(answer.LinkCount)} links.`,
      UnknownHosts && ` Left out, since no adapter has the name: ${UnknownHosts}.`),
    !sections.length && h("p", null, h("strong", null, ObservedPercent > 0
      ? `${ifNone} in the time that was observed.` : "Too little was observed to say."))),
    sections.map(([name, title]) => {
      const shown = Findings.filter((finding) => finding.Section === name);
      const more = SectionCounts[name] - shown.length;
      return card(title, h("ul.alarms", null, shown.map(findingRow)),
        more > 0 && h("p.quiet", null, `and ${whole(more)} more`));
    }),
  ];
}

export const reportView = {
  title: "Report",
  controls: ["since"],
  since: "1d",
  lastsMs: 10000,
  async read({ query }) {
    const report = await readHistory("Report", { Since: query.since, Limit: MOST_FINDINGS });
    return findings(report.Oem.Ibmond, "Nothing broke, recovered or got worse");
  },
};

export const explainView = {
  title: "Was it the fabric?",
  controls: ["hosts", "from", "until", "ask"],
  lastsMs: 10000,
  async read({ query: { hosts, from, until } }) {
    if (!hosts) return card(null, h("p.quiet", null, "Name the job's hosts, and when it ran."));
    // The fields are in the browser's time zone, which ibmond does not know.
    const inUtc = (time) => Date.parse(time) && `@${Date.parse(time) / 1000}`;
    const report = await readHistory("Explain",
      { Hosts: hosts, Since: inUtc(from), Until: inUtc(until), Limit: MOST_FINDINGS });
    return findings(report.Oem.Ibmond, "Nothing was found on these links");
  },
};

function eventRow({ Created, Severity, Alarm }) {
  const isRaise = Alarm.Transition === "Raised";
  return h("li", { "data-key": `${Alarm.AlarmId} ${Alarm.Event} ${Created}` },
    isRaise ? severityBadge(Severity, Alarm.Silenced) : badge("OK", Alarm.Transition),
    h("div", null, redfishLink(Alarm.Place, Alarm.Text),
      h("div.quiet", null, `${moment(Created)} · ${Alarm.Event}`)));
}

export const eventsView = {
  title: "Events",
  controls: ["search", "severity", "since"],
  since: "1d",
  lastsMs: 5000,
  async read({ query: { since, search = "", severity } }) {
    const { Events, OlderEvents } =
      (await readHistory("Events", { Since: since, Limit: MOST_EVENTS })).Oem.Ibmond;
    const severityOf = ({ Severity, Alarm }) => (Alarm.Silenced ? "Silenced"
      : Alarm.Transition === "Raised" && Severity.replace("OK", "Notice"));
    const shown = Events.filter((event) => (!severity || severityOf(event) === severity) &&
      `${event.Alarm.Text} ${event.Alarm.Event}`.toLowerCase().includes(search.toLowerCase()));
    return card(null,
      shown.length ? h("ul.alarms", null, shown.map(eventRow))
        : h("p.quiet", null, "No event matches."),
      OlderEvents && h("p.quiet", null,
        `Only the newest ${whole(MOST_EVENTS)} were searched. ibmonctl events lists them all.`));
  },
};
