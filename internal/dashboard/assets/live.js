// The page asks for itself every second while it is visible. The hub answers 304 until something changes.
import { morph } from "./morph.js";
import { token } from "./session.js";

const interval = 1000;
const timeout = 10000;
const byId = (id) => document.getElementById(id);

let timer;
let latest = 0;
let heardAt = new Date();

// refresh asks at once for the whole page, whose address or token may have changed.
export const refresh = () => ask("");

export function start() {
  document.addEventListener("visibilitychange", poll);
  if (token.get() !== null) refresh();
  else poll();
}

function poll() {
  clearTimeout(timer);
  if (byId("sign-in") && token.get() === null) report("");
  else if (!document.hidden) ask(byId("main").dataset.version);
}

async function ask(version) {
  clearTimeout(timer);
  const mine = ++latest;
  const headers = {};
  if (version) headers["If-None-Match"] = version;
  if (token.get() !== null) headers.Authorization = `Bearer ${token.get()}`;
  try {
    const response = await fetch(location.href, { headers, cache: "no-store", signal: AbortSignal.timeout(timeout) });
    const html = await response.text();
    if (mine !== latest) return;
    if (response.status !== 304) show(new DOMParser().parseFromString(html, "text/html"));
    if (response.status === 401) token.set(null);
    heardAt = new Date();
    report(response.status === 401 ? "" : byId("cut-off") ? "Not live" : "Live");
  } catch {
    if (mine !== latest) return;
    report("Not live", `The hub does not answer. This page is as it was at ${heardAt.toLocaleTimeString()}.`);
  }
  document.documentElement.classList.remove("signing-in");
  timer = setTimeout(poll, interval);
}

function show(fresh) {
  // A proxy's own error page has none of these, which counts as no answer.
  const parts = ["main", "nav", "user"].map((id) => [byId(id), fresh.getElementById(id)]);
  if (parts.some(([, part]) => !part)) throw new Error("not a page of the dashboard");
  const focused = document.activeElement;
  const arrives = byId("sign-in") && !fresh.getElementById("sign-in");
  parts.forEach(([old, part]) => morph(old, part));
  document.title = fresh.title;
  // A row that moves loses the focus.
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  if (arrives && location.hash) location.replace(location.href);
}

function report(state, warning = "") {
  // Screen readers announce each write, so there is none without a change.
  if (byId("live").textContent !== state) byId("live").textContent = state;
  byId("live").classList.toggle("lost", state !== "Live");
  if (byId("offline").textContent !== warning) byId("offline").textContent = warning;
  byId("offline").hidden = !warning;
}
