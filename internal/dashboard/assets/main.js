// Every page reads without script. This adds live updates, keys, themes and signing in.
import { onKey } from "./keys.js";
import * as live from "./live.js";
import * as session from "./session.js";
import { stored } from "./storage.js";

const themes = ["auto", "light", "dark"];
const theme = stored("localStorage", "theme");

function showTheme() {
  const name = theme.get() ?? "auto";
  document.documentElement.dataset.theme = name;
  document.getElementById("theme").textContent = `Theme: ${name}`;
}

function nextTheme() {
  theme.set(themes[(themes.indexOf(theme.get() ?? "auto") + 1) % themes.length]);
  showTheme();
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim() !== ""));
  history.replaceState(null, "", query.size > 0 ? `/?${query}` : "/");
  live.refresh();
}

function signIn(field) {
  if (session.signIn(field.value)) {
    live.refresh();
  } else {
    field.setCustomValidity("This is no token: it has characters that tokens never have, or is too long.");
    field.reportValidity();
  }
}

document.addEventListener("keydown", onKey);

document.addEventListener("click", ({ target }) => {
  if (target.matches("#theme")) nextTheme();
  if (target.matches(".copy")) copy(target);
  if (target.matches("#sign-out")) {
    session.signOut();
    live.refresh();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches("#filter")) filter(event.target);
  if (event.target.matches("#sign-in")) signIn(document.getElementById("token"));
});

document.addEventListener("input", ({ target }) => {
  target.setCustomValidity("");
  // Half a selector is a wrong one, so labels wait for Enter.
  if (target.closest("#filter") && (target.name !== "labels" || target.value === "")) filter(target.form);
});

showTheme();
session.share(live.refresh);
live.start();
