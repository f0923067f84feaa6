// Requests to ibmond, through a Redfish session that lasts as long as this tab.

const PATIENCE_MS = 8000;
const SESSIONS = "redfish/v1/SessionService/Sessions";

export class LoginNeeded extends Error {}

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
  } catch (error) {
    throw new Error("ibmond does not answer.");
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
    return new Error(JSON.parse(text).error.message);
  } catch (error) {
    return new Error(`ibmond answers with status ${status}.`);
  }
}

export const hasSession = () => sessionStorage.getItem("token") !== null;

// null if there is no such thing.
export async function read(name, parameters = {}) {
  const token = sessionStorage.getItem("token");
  const response = await request(`status/${name}?${new URLSearchParams(parameters)}`);

  if (response.status === 401) {
    // A login may have come between the request and its refusal.
    if (token === sessionStorage.getItem("token")) sessionStorage.clear();
    throw new LoginNeeded(token ? "The session has ended. Log in again." : "");
  }
  if (response.status === 404) return null;
  if (response.status !== 200) throw refusal(response);
  return JSON.parse(response.text);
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
