// The token stays in the tab, and is never a cookie: cookies go to every port of a host.
import { stored } from "./storage.js";

export const token = stored("sessionStorage", "token");

const tabs = new BroadcastChannel("session");

// share lets the dashboard's tabs sign in and out together, and calls changed when another has.
export function share(changed) {
  tabs.onmessage = ({ data }) => {
    if (data.asks) {
      if (token.get() !== null) tabs.postMessage({ token: token.get() });
    } else if (data.token !== token.get()) {
      token.set(data.token);
      changed();
    }
  };
  if (token.get() === null) tabs.postMessage({ asks: true });
}

// signIn takes a token as people paste it: wrapped, or with its scheme. It returns false for what no header can carry.
export function signIn(pasted) {
  const cleaned = pasted.trim().replace(/^bearer\s+/i, "").replace(/\s+/g, "");
  if (!/^[!-~]{1,32768}$/.test(cleaned)) return false;
  token.set(cleaned);
  return true;
}

export function signOut() {
  token.set(null);
  tabs.postMessage({ token: null });
}
