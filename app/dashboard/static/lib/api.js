// Calls to hotboard's API.

import { queryString } from "./address.js";
import { session } from "./session.js";

/** Fires "reached" or "unreachable" after each call, and "edited" after the user has changed something. */
export const apiEvents = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
    /** Whether trying again may help. */
    this.passing = status === 0 || status === 429 || status >= 500;
  }
}

export function unreachable() {
  apiEvents.dispatchEvent(new Event("unreachable"));
  return new ApiError(0, "hotboard cannot be reached.");
}

/**
 * @param {string} route Such as "GET /v1/articles/{id}".
 * @param {Params} params
 * @param {{ body?: object, signal: AbortSignal }} options
 */
export async function request(route, params, { body, signal }) {
  const [method, template = ""] = route.split(" ");
  const query = { ...params };
  const path = template.replace(/\{(\w+)\}/g, (_, name) => {
    delete query[name];
    // However they are escaped, a browser resolves these two, and would make another call.
    if (params[name] === "." || params[name] === "..") {
      throw new ApiError(400, `A browser cannot ask for the id “${params[name]}”.`);
    }
    return encodeURIComponent(String(params[name]));
  });

  // Relative, so that it also works below a path of a reverse proxy.
  const response = await fetch(`.${path}${queryString(query)}`, {
    method,
    headers: { Authorization: `Bearer ${encodeKey()}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });

  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  if (response.status >= 500 && !isProblem) throw unreachable(); // a proxy's answer
  apiEvents.dispatchEvent(new Event("reached"));
  if (response.ok) return response;
  // The key has been revoked. Starting over shows the sign-in form, with the reason.
  if (response.status === 401 && session.caller) location.reload();
  throw new ApiError(response.status, isProblem ? (await response.json()).detail : `HTTP ${response.status}`);
}

/** A header cannot carry every character that may be pasted. No key has those, so the server refuses it. */
const encodeKey = () => session.key?.replace(/[^!-~]/g, "?");

/**
 * @template {Call} C
 * @param {C} route
 * @param {Params} [params]
 * @param {object} [body]
 * @returns {Promise<Answer<C>>}
 */
export async function call(route, params = {}, body = undefined) {
  const response = await request(route, params, { body, signal: AbortSignal.timeout(30_000) });
  const text = await response.text().catch(() => Promise.reject(unreachable()));
  return text ? JSON.parse(text) : /** @type {Answer<C>} */ (undefined);
}

/**
 * Turns a 404 into undefined.
 * @template T
 * @param {Promise<T>} answer
 */
export const ifFound = (answer) =>
  answer.catch((error) => (error instanceof ApiError && error.status === 404 ? undefined : Promise.reject(error)));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
