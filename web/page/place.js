// The address holds the view and its filters, so that Back, a reload and a shared link keep them.
// It is #/VIEW/WORD...?QUERY, or #/DEVICE/GUID/PORT?QUERY.
import { queryOf } from "./api.js";

export function chosenPlace() {
  const [path, query] = location.hash.split("?");
  const [, name = "", ...words] = path.split("/");
  return { name, words, query: Object.fromEntries(new URLSearchParams(query)) };
}

// Adds no entry to the browser's history.
export function changeQuery(changes) {
  const query = queryOf({ ...chosenPlace().query, ...changes });
  const path = location.hash.split("?")[0] || "#/";
  history.replaceState(history.state, "", `${path}${query && `?${query}`}`);
}

export function forgetPlace() {
  history.replaceState(null, "", "#/");
}

export function rememberScroll() {
  history.replaceState({ scrollY }, "");
}

export function restoreScroll() {
  scrollTo(0, history.state?.scrollY || 0);
}
