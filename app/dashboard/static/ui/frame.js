// What surrounds every page: the navigation, and who is signed in.

import { addressOf } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { forgetKey, may } from "../lib/session.js";
import { routes } from "../routes.js";
import { iconButton } from "./controls.js";
import { icon } from "./icons.js";
import { brand } from "./parts.js";
import { switchTheme } from "./theme.js";

/** @param {Schema["Caller"]} caller */
export function frame(caller) {
  const pages = [...routes].filter(([, route]) => route.group && may(route.needs));
  const nav = h(
    "nav",
    { "aria-label": "Pages" },
    pages.map(([page, route], i) => [
      route.group !== pages[i - 1]?.[1].group && h("p", {}, route.group),
      h("a", { href: addressOf(page) }, route.icon && icon(route.icon), route.title),
    ]),
  );
  const account = h(
    "div",
    { class: "account" },
    h("p", { title: caller.name }, h("strong", {}, words(caller.role)), caller.name),
    iconButton("moon", "Switch between light and dark", switchTheme),
    iconButton("leave", "Sign out", signOut),
  );
  const main = h("main", { tabindex: -1 });
  const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the content");
  return { element: h("div", { class: "frame" }, skip, h("header", {}, brand(), nav, account), main), main, nav };
}

function signOut() {
  forgetKey();
  location.reload();
}
