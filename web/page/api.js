// Requests to ibmond, through a Redfish session that lasts as long as this tab.

const PATIENCE_MS = 8000;
const SESSIONS = "redfish/v1/SessionService/Sessions";

export class LoginNeeded extends Error {}
// ibmond has answered, and says why it will not do this.
export class Refusal extends Error {}

async function requestOnce(path, options) {
  const token = sessionStorage.getItem("token");

  try {
    const response = await fetch(path, {
      ...options,
      headers: { ...(token && { "X-Auth-Token": token }), ...options.headers },
      // Otherwise the browser would answer a 401 with a password box of its own.
      credentials: "omit",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return { status: response.status, headers: response.headers, text: await response.text() };
  } catch (cause) {
    throw new Error("ibmond does not answer.", { cause });
  }
}

// A busy ibmond says when to ask again.
async function request(path, options = {}) {
  const end = Date.now() + PATIENCE_MS;

  for (;;) {
    const response = await requestOnce(path, options);
    const pause = 1000 * Number(response.headers.get("Retry-After"));

    if (!pause || Date.now() + pause > end) return response;
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

function refusal({ status, text }) {
  try {
    return new Refusal(JSON.parse(text).error.message);
  } catch {
    return new Error(`ibmond answers with status ${status}.`);
  }
}

export const hasSession = () => sessionStorage.getItem("token") !== null;

async function requestLoggedIn(path, options) {
  const token = sessionStorage.getItem("token");
  const response = await request(path, options);

  if (response.status === 401) {
    // A login may have come between the request and its refusal.
    if (token === sessionStorage.getItem("token")) sessionStorage.clear();
    throw new LoginNeeded(token ? "The session has ended. Log in again." : "");
  }
  return response;
}

// Leaves out what is empty. A space becomes %20, which Redfish does not take for a plus sign.
export const queryOf = (parameters) => Object.entries(parameters).filter(([, value]) => value)
  .map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");

// One of the page's own documents; null if there is no such thing.
export async function read(name, parameters = {}) {
  const response = await requestLoggedIn(`status/${name}?${queryOf(parameters)}`);
  if (response.status === 404) return null;
  if (response.status !== 200) throw refusal(response);
  return JSON.parse(response.text);
}

export async function readRedfish(path, parameters = {}) {
  const response = await requestLoggedIn(`redfish/v1/${path}?${queryOf(parameters)}`);
  if (response.status !== 200) throw refusal(response);
  return JSON.parse(response.text);
}

export const readHistory = (report, parameters) =>
  readRedfish(`TelemetryService/MetricReports/${report}`, parameters);

export async function act(name, parameters) {
  const response = await requestLoggedIn(`redfish/v1/Managers/ibmond/Actions/Oem/Ibmond.${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(parameters),
  });
  if (response.status >= 300) throw refusal(response);
  return response.text ? JSON.parse(response.text) : {};
}

export async function logIn(user, password) {
  const response = await request(SESSIONS, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ UserName: user, Password: password }),
  });

  if (response.status !== 201) throw refusal(response);
  sessionStorage.setItem("token", response.headers.get("X-Auth-Token"));
  sessionStorage.setItem("session", JSON.parse(response.text).Id);
}

// Forgets the token at once. If ibmond cannot be told, the session ends by its idle time.
export function logOut() {
  request(`${SESSIONS}/${sessionStorage.getItem("session")}`, { method: "DELETE" }).catch(() => {});
  sessionStorage.clear();
}
