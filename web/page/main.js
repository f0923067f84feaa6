// Chooses the view by the address, keeps it current, and says when it is not.

import { hasSession, logIn, LoginNeeded, logOut, read } from "./api.js";
import { showDevice } from "./device.js";
import { byId, render } from "./dom.js";
import { steer } from "./faceplate.js";
import { readFindings } from "./findings.js";
import { badge, duration, isKnown } from "./format.js";
import { showOverview } from "./overview.js";

const REFRESH_MS = 2000;
const VIEWS = ["login", "overview", "device"];
const FILLED = ["health", "sources", "tiles", "alarms", "devices", "identity", "device-alarms",
  "dumps", "findings", "faceplate", "hardware", "port"];

let round = 0; // only the newest refresh may draw
let timer;
let page = 0;
let shownPlace;
let updatedAt;

// #/DEVICE/GUID/PORT
function chosenPlace() {
  const [, device, guid, port] = location.hash.split("/");
  return { device, guid, port };
}

function showOnly(view) {
  for (const id of VIEWS) byId(id).hidden = id !== view;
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
  [shownPlace, updatedAt] = [undefined, undefined];
  document.title = "ibmond";
  document.body.classList.remove("lost");
  byId("logout").hidden = byId("dumps").hidden = true;
  showBanner("");
  showOnly("login");
  render("login-problem", problem);
  byId("login").elements.user.focus();
}

function showSummary({ health, sources, user, version }) {
  const name = (source) => (source.isFabric ? `fabric ${source.name}` : "this host");
  const age = (source) => (isKnown(source.age) ? `${duration(source.age)} ago` : "never");
  const stale = sources.filter((source) => !source.isFresh).map(name);
  const dumps = sources.filter((source) => source.origin);

  showHealth(health);
  render("sources", sources.map((source) => `${name(source)} read ${age(source)}`).join(" · "));
  byId("dumps").hidden = !dumps.length;
  render("dumps", dumps.map((source) => `Not live: ${name(source)} is ${source.origin}.`).join(" "));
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

// Returns the function that draws what was read.
async function readView(place, summary) {
  if (!place.device) {
    const list = await read("devices",
      { search: byId("search").value.trim(), kind: byId("kind").value, page });
    const showFindings = await readFindings(summary.sources);
    return () => {
      showOverview(summary, list);
      showFindings();
    };
  }
  const [device, port] = await Promise.all([
    read("device", { id: place.device }),
    place.guid && read("port", { guid: place.guid, port: place.port }),
  ]);
  return () => showDevice(device, port, place);
}

function enter(place) {
  const view = place.device ? "device" : "overview";

  showOnly(view);
  if (!shownPlace || shownPlace.device !== place.device) {
    scrollTo(0, 0);
    byId(view).querySelector("h1").focus();
  }
  shownPlace = place;
}

async function refresh() {
  const mine = stopRefreshing();
  const place = chosenPlace();

  try {
    // First and alone, so that an ended session is refused and logged only once.
    const summary = await read("summary");
    if (!summary) throw new Error("The status page has been turned off.");
    const draw = await readView(place, summary);
    if (mine !== round) return;
    document.body.classList.remove("lost");
    showSummary(summary);
    draw();
    enter(place);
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

function turnTo(number) {
  page = number;
  refresh();
}

byId("login").addEventListener("submit", async (event) => {
  const { user, password } = event.target.elements;

  event.preventDefault();
  render("login-problem");
  try {
    await logIn(user.value, password.value);
    refresh();
  } catch (error) {
    render("login-problem", error.message);
    password.focus();
  }
  password.value = "";
});
byId("logout").addEventListener("click", () => {
  logOut();
  showLogin("");
});
byId("devices").addEventListener("click", ({ target }) => {
  if (target.matches("[data-page]:not([aria-disabled])")) turnTo(Number(target.dataset.page));
});
for (const id of ["search", "kind"]) byId(id).addEventListener("input", () => turnTo(0));
for (const id of ["colouring", "internal"]) byId(id).addEventListener("change", refresh);
byId("faceplate").addEventListener("keydown", steer);
addEventListener("hashchange", refresh);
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
refresh();
