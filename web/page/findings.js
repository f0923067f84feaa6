// The findings of the subnets that are read from dumps. One dump raises few alarms, since it has no
// growth to judge.

import { read } from "./api.js";
import { byId, h, render } from "./dom.js";
import { address, badge, whole } from "./format.js";

let shownDumps;

function findingRow({ severity, name, guid, chassis_guid: chassis, port, text }) {
  return h("li", null, badge(severity),
    h("a", { href: port ? address(chassis, guid, port) : address(chassis) },
      `${name}${port ? ` port ${port}` : ""}: ${text}`),
    h("span.quiet.code", null, guid));
}

function checkRow({ title, advice, count, worst }) {
  return h("details", null,
    h("summary", null, badge(worst[0].severity), `${title}: ${whole(count)}`),
    h("p.quiet", null, advice, count > worst.length && ` These are the worst ${worst.length}.`),
    h("ul.alarms", null, worst.map(findingRow)));
}

function subnet({ fabric, checks }) {
  const named = (heading, count) => {
    const names = checks.filter((each) => each.count === count).map((each) => each.check);
    return names.length > 0 &&
      h("p.quiet", null, `${heading}: ${names.join(", ").replaceAll("_", " ")}`);
  };

  return [
    h("div.heading", null, h("h2", null, `Findings in fabric ${fabric}`)),
    checks.filter((each) => each.count).map(checkRow),
    named("None found", 0),
    named("Unknown", null),
  ];
}

// Returns the function that draws them. They are read again only when a dump has changed.
export async function readFindings(sources) {
  const dumps = sources.filter((source) => source.origin);
  const key = JSON.stringify(dumps.map(({ name, origin, isFresh }) => [name, origin, isFresh]));

  if (key === shownDumps && byId("findings").hasChildNodes()) return () => {};
  const summaries = dumps.length ? await read("findings") : [];

  return () => {
    shownDumps = key;
    byId("findings").hidden = !summaries.length;
    render("findings", summaries.map(subnet));
  };
}
