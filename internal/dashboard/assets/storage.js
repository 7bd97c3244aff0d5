// stored is one value in a browser's storage, or only in the page where the browser refuses to store.
export function stored(area, key) {
  let value = null;
  try {
    value = window[area].getItem(key);
  } catch {
    // It stays null.
  }
  return {
    get: () => value,
    set(next) {
      value = next;
      try {
        if (next === null) window[area].removeItem(key);
        else window[area].setItem(key, next);
      } catch {
        // It lasts as long as the page.
      }
    },
  };
}
