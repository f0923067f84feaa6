// Active alarms: the worst few in other views, and the view of them all with the silences.
import { actionButton } from "./actions.js";
import { read, readRedfish } from "./api.js";
import { h } from "./dom.js";
import { address, badge, card, duration, moment, pager, severityBadge, whole } from "./format.js";

function alarmRow(alarm, hasButton) {
  const href = alarm.device && address(alarm.device, alarm.guid, alarm.port);
  const Devices = alarm.guid || alarm.device;
  return h("li", { "data-key": alarm.id },
    severityBadge(alarm.severity, alarm.silenced),
    h("div", null,
      href ? h("a", { href }, alarm.text) : h("span", null, alarm.text),
      h("div.quiet", null, alarm.remedy)),
    h("span.quiet", null, duration(alarm.age), " ",
      hasButton && Devices && Devices !== "host" && !alarm.silenced &&
        actionButton("Silence", `this ${alarm.kind} alarm`,
          { Devices, Port: alarm.port, Alarms: alarm.kind })));
}

export function alarmList({ alarms, alarmCount, id }) {
  return [
    h("div.heading", null, h("h2", null, "Active alarms"),
      alarmCount > alarms.length && h("a", { href: id ? `#/alarms?device=${id}` : "#/alarms" },
        `The worst ${alarms.length} of ${whole(alarmCount)}; see all`)),
    alarms.length
      ? h("ul.alarms", null, alarms.map((alarm) => alarmRow(alarm, false)))
      : h("p.quiet", null, "None."),
  ];
}

function silenceRow({ Id, Devices, Port, Alarms, ExpiryTime, Author, Comment }) {
  return h("li", { "data-key": Id }, badge("Notice", "Silence"),
    h("div", null, `${Alarms || "All alarms"} of ${Devices}${Port ? ` port ${Port}` : ""}`,
      h("div.quiet", null,
        `Until ${moment(ExpiryTime)}, by ${Author}${Comment ? `: ${Comment}` : ""}`)),
    actionButton("Unsilence", Devices, { Id }));
}

export const alarmsView = {
  title: "Alarms",
  controls: ["search", "severity"],
  async read({ query }) {
    const [list, manager] = await Promise.all([
      read("alarms", query), readRedfish("Managers/ibmond", { $select: "Oem" }),
    ]);
    const silences = manager.Oem.Ibmond.Silences;
    return [
      card(list?.deviceName && `Of ${list.deviceName}`, list?.count
        ? [h("ul.alarms", null, list.alarms.map((alarm) => alarmRow(alarm, true))),
          pager(list, list.alarms.length)]
        : h("p.quiet", null, list ? "No alarm matches." : "There is no such device.")),
      silences.length > 0 && card("Silences", h("ul.alarms", null, silences.map(silenceRow))),
    ];
  },
};
