// The key that the user signed in with, and what it may do.

const item = "hotboard.key";

export const session = {
  key: sessionStorage.getItem(item) ?? localStorage.getItem(item),
  /** @type {Schema["Caller"] | undefined} */
  caller: undefined,
};

const rights = {
  read: ["write", "editor", "admin"],
  send: ["write", "admin"],
  edit: ["editor", "admin"],
  administer: ["admin"],
};

/** @typedef {keyof typeof rights} Right */

/**
 * This only decides what is shown. The server checks every call.
 * @param {Right} right
 */
export const may = (right) => rights[right].includes(session.caller?.role ?? "");

/**
 * @param {string} key
 * @param {boolean} remember Whether it outlasts the tab.
 */
export function keepKey(key, remember) {
  sessionStorage.removeItem(item);
  (remember ? localStorage : sessionStorage).setItem(item, key);
  session.key = key;
}

export function forgetKey() {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(item) === session.key) storage.removeItem(item);
  }
}

/** Takes the key out of a link that ends in "#key=…", and out of the address bar. */
export function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!location.hash.startsWith("#key=") || !key) return false;
  history.replaceState(null, "", location.pathname);
  keepKey(key, false);
  return true;
}
