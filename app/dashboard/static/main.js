// Starts the dashboard: the sign-in form without a working key, and else the pages.

import { ApiError, call } from "./lib/api.js";
import { session, takeKeyFromLink } from "./lib/session.js";
import { startRouter } from "./router.js";
import { connectionBanner } from "./ui/connection.js";
import { frame } from "./ui/frame.js";
import { empty } from "./ui/parts.js";
import { signIn } from "./ui/sign-in.js";
import { applyTheme } from "./ui/theme.js";
import { toasts } from "./ui/toast.js";

async function start() {
  if (!session.key) return document.body.replaceChildren(signIn());
  try {
    session.caller = await call("GET /v1/me");
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (!error.passing) return document.body.replaceChildren(signIn(error));
    setTimeout(start, 2000);
    return document.body.replaceChildren(empty("Waiting for the server", error.message));
  }
  const { element, main, nav } = frame(session.caller);
  document.body.replaceChildren(connectionBanner, element, toasts);
  startRouter(main, nav);
}

takeKeyFromLink();
// A link that is opened over the dashboard changes only the fragment.
addEventListener("hashchange", () => takeKeyFromLink() && location.reload());
applyTheme();
await start();
