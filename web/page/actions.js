// What an Operator can do. Each button opens a dialog, which asks and then shows the result.
import { act } from "./api.js";
import { byId, h, render } from "./dom.js";

const SOON = "It takes effect at the end of the next sweep.";
const DURATIONS = { PT1H: "1 hour", PT8H: "8 hours", P1D: "1 day", P7D: "1 week" };
const ACTIONS = {
  Silence: {
    effect: "The alarms stay listed, but are not announced.",
    fields: () => [
      h("label", null, "For", h("select", { name: "Duration" },
        Object.entries(DURATIONS).map(([value, text]) => h("option", { value }, text)))),
      h("label", null, "Comment", h("input", { name: "Comment", maxlength: 128 })),
    ],
  },
  Unsilence: { effect: "Alarms that are still active are then announced." },
  Accept: { effect: "The present rates, peers and empty bays become the new normal." },
  Forget: { effect: "A device that is unreachable, or a link that is down, leaves all lists." },
  Replace: {
    effect: "The new device takes over its name, plan entries, overrides, silences and history.",
    fields: () => h("label", null, "The new device's GUID or name",
      h("input", { name: "NewDevice", required: "" })),
  },
};

let asked;

// The style sheet hides these from an account that may only read.
export const actionButton = (name, subject, parameters) => h("button.action", {
  "data-action": JSON.stringify({ name, subject, parameters }),
  "aria-label": `${name} ${subject}`,
}, name);

export function openAction(button) {
  asked = JSON.parse(button.dataset.action);
  const { effect, fields } = ACTIONS[asked.name];
  render("question");
  render("question", h("h2", null, `${asked.name} ${asked.subject}?`),
    h("p.quiet", null, effect), fields?.());
  render("outcome");
  render("confirm", asked.name);
  render("dismiss", "Cancel");
  byId("confirm").hidden = false;
  byId("action").showModal();
}

export async function confirmAction(form) {
  const typed = [...new FormData(form)].filter(([, value]) => value);
  if (byId("confirm").disabled || byId("confirm").hidden) return;
  byId("confirm").disabled = true;
  try {
    await act(asked.name, { ...asked.parameters, ...Object.fromEntries(typed) });
    render("outcome", h("span.done", null, `Done. ${SOON}`));
    render("dismiss", "Close");
    byId("confirm").hidden = true;
  } catch (error) {
    render("outcome", h("span.refused", null, error.message));
  }
  byId("confirm").disabled = false;
  byId("dismiss").focus();
}
