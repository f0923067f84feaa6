// Chooses the view by the address, keeps it current, and says when it is not.
import { confirmAction, openAction } from "./actions.js";
import { alarmsView } from "./alarms.js";
import { hasSession, logIn, LoginNeeded, logOut, read, Refusal } from "./api.js";
import { showDevice } from "./device.js";
import { byId, h, render } from "./dom.js";
import { steer } from "./faceplate.js";
import { readFindings } from "./findings.js";
import { badge, card, duration, isKnown } from "./format.js";
import { fabricView, sensorsView } from "./history.js";
import { mapView } from "./map.js";
import { onlyResult, showOverview } from "./overview.js";
import { changeQuery, chosenPlace, forgetPlace, rememberScroll, restoreScroll } from "./place.js";
import { eventsView, explainView, reportView } from "./questions.js";
import { linkView, repairsView } from "./repairs.js";

const REFRESH_MS = 2000;
const FRAMES = ["login", "overview", "device", "other"];
const FILLED = ["health", "sources", "tiles", "alarms", "devices", "identity", "device-alarms",
  "dumps", "findings", "faceplate", "hardware", "port", "content"];

// The views in the frame "other". Each has a title, the names of its controls, and read(place),
// which gives its elements. It may have a default period in `since`, and in `lastsMs` how long its
// elements stay good.
const VIEWS = new Map(Object.entries({
  map: mapView, alarms: alarmsView, events: eventsView, repairs: repairsView, report: reportView,
  explain: explainView, history: fabricView, link: linkView, sensors: sensorsView,
}));

let round = 0; // only the newest refresh may draw
let timer;
let shownPlace;
let updatedAt;
let drawn; // the address and the time of what the frame "other" shows

function showOnly(view) {
  for (const id of FRAMES) byId(id).hidden = id !== view;
}

function showBanner(text) {
  byId("banner").hidden = !text;
  render("banner", text);
}

function showHealth(health) {
  render("health", badge(health));
  document.title = `${health} – ibmond on ${location.hostname}`;
}

function stopRefreshing() {
  clearTimeout(timer);
  return ++round;
}

function showLogin(problem) {
  stopRefreshing();
  for (const id of FILLED) render(id);
  [shownPlace, updatedAt, drawn] = [];
  byId("action").close();
  document.title = "ibmond";
  document.body.classList.remove("lost");
  byId("logout").hidden = byId("dumps").hidden = byId("views").hidden = true;
  showBanner("");
  showOnly("login");
  render("login-problem", problem);
  byId("login").elements.user.focus();
}

function showSummary({ health, sources, user, version, mayAct }) {
  const name = (source) => (source.isFabric ? `fabric ${source.name}` : "this host");
  const age = (source) => (isKnown(source.age) ? `${duration(source.age)} ago` : "never");
  const stale = sources.filter((source) => !source.isFresh).map(name);
  const dumps = sources.filter((source) => source.origin);

  showHealth(health);
  document.body.classList.toggle("may-act", Boolean(mayAct));
  byId("views").hidden = false;
  render("sources", sources.map((source) => `${name(source)} read ${age(source)}`).join(" · "));
  byId("dumps").hidden = !dumps.length;
  render("dumps",
    dumps.map((source) => `Not live: ${name(source)} is ${source.origin}.`).join(" "));
  showBanner(stale.length ? `The data is stale: ibmond has no current readings from ${
    stale.join(" or ")}. What it cannot read is shown as unknown.` : "");
  byId("logout").hidden = !hasSession();
  byId("logout").title = `ibmond ${version}`;
  render("logout", `Log out ${user}`);
}

function showLoss(reason) {
  const since = updatedAt ? ` What you see is from ${updatedAt.toLocaleString()}.` : "";

  document.body.classList.add("lost");
  showHealth("Unknown");
  render("sources");
  showBanner(`${reason}${since} Trying again.`);
}

// Each of these returns the function that draws what it has read.

async function readOverview({ query }, summary) {
  const list = await read("devices", { ...query, search: query.search?.trim() });
  const showFindings = await readFindings(summary.sources);
  return () => {
    showOverview(summary, list);
    showFindings();
  };
}

async function readDevice({ name, words: [guid, number], query }) {
  const [device, port] = await Promise.all([
    read("device", { id: name }),
    guid && read("port", { guid, port: number }),
  ]);
  return () => showDevice(device, port, { guid, port: number, ...query });
}

async function readOther(place) {
  const view = VIEWS.get(place.name);
  const { hash } = location;
  if (drawn?.hash === hash && Date.now() - drawn.at < view.lastsMs) return () => {};
  const content = await view.read(place).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return card(null, h("p.refused", null, error.message));
  });
  return () => {
    drawn = { hash, at: Date.now() };
    render("title", view.title);
    for (const control of byId("controls").children) {
      control.hidden = !view.controls.includes(control.dataset.control);
    }
    render("content", content);
  };
}

const READERS = { overview: readOverview, device: readDevice, other: readOther };

function frameOf({ name }) {
  if (!name) return "overview";
  return VIEWS.has(name) ? "other" : "device";
}

// Fills the controls from the address.
function showQuery(frame, query) {
  for (const control of byId(frame).querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = Boolean(query[control.name]);
    else control.value = query[control.name] || control.options?.[0].value || "";
  }
}

function enter(place, isNew) {
  const frame = frameOf(place);
  showOnly(frame);
  for (const link of byId("views").children) {
    link.ariaCurrent = link.hash === `#/${place.name}` ? "page" : null;
  }
  if (isNew) showQuery(frame, place.query);
  if (shownPlace?.name !== place.name) {
    byId(frame).querySelector("h1").focus({ preventScroll: true });
    restoreScroll();
  }
  shownPlace = place;
}

async function refresh() {
  const mine = stopRefreshing();
  const place = chosenPlace();
  place.query.since = place.query.since || VIEWS.get(place.name)?.since;
  try {
    // First and alone, so that an ended session is refused and logged only once.
    const summary = await read("summary");
    if (!summary) throw new Error("The status page has been turned off.");
    const draw = await READERS[frameOf(place)](place, summary);
    if (mine !== round) return;
    document.body.classList.remove("lost");
    showSummary(summary);
    draw();
    enter(place, !shownPlace || shownPlace.isLeft);
    updatedAt = new Date();
  } catch (error) {
    if (mine !== round) return;
    if (error instanceof LoginNeeded) {
      showLogin(error.message);
      return;
    }
    showLoss(error.message);
  }
  timer = setTimeout(refresh, REFRESH_MS);
}

function filter(changes) {
  changeQuery({ page: "", ...changes });
  refresh();
}

byId("login").addEventListener("submit", async (event) => {
  const { user, password, enter: button } = event.target.elements;
  event.preventDefault();
  if (button.disabled) return;
  button.disabled = true;
  render("login-problem");
  try {
    await logIn(user.value, password.value);
    await refresh();
  } catch (error) {
    render("login-problem", error.message);
    password.focus();
  }
  password.value = "";
  button.disabled = false;
});

byId("logout").addEventListener("click", () => {
  logOut();
  forgetPlace();
  showLogin("");
});

byId("main").addEventListener("click", ({ target }) => {
  if (target.matches("[data-page]:not([aria-disabled])")) filter({ page: target.dataset.page });
  if (target.matches("[data-action]")) openAction(target);
});
// A question to the history waits for its button; every other control acts at once.
byId("main").addEventListener("input", ({ target }) => {
  if (!target.matches(".view [name]:not([data-waits])")) return;
  filter({ [target.name]: target.type === "checkbox" ? target.checked : target.value });
});
byId("controls").addEventListener("submit", (event) => {
  const waiting = [...event.target.querySelectorAll("label:not([hidden]) [data-waits]")];
  event.preventDefault();
  drawn = undefined;
  filter(Object.fromEntries(waiting.map(({ name, value }) => [name, value])));
});
byId("search").addEventListener("keydown", async ({ key, target }) => {
  if (key !== "Enter") return;
  const query = { ...chosenPlace().query, page: "", search: target.value.trim() };
  const href = await read("devices", query).then(onlyResult, () => null);
  if (href) location.hash = href;
});
byId("action").addEventListener("submit", (event) => {
  event.preventDefault();
  confirmAction(event.target);
});
byId("dismiss").addEventListener("click", () => byId("action").close());
byId("faceplate").addEventListener("keydown", steer);
addEventListener("hashchange", () => {
  if (shownPlace) shownPlace.isLeft = true;
  refresh();
});
addEventListener("click", rememberScroll, { capture: true });
addEventListener("pagehide", rememberScroll);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !byId("overview").hidden && !event.target.matches("input")) {
    event.preventDefault();
    byId("search").focus();
  }
});
// Browsers slow the timers of a tab that is out of sight.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && byId("login").hidden) refresh();
});
history.scrollRestoration = "manual";
refresh();
