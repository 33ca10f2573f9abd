import { refusal } from "./errors.js";
import { TimeLimit } from "./timers.js";

/** Longer than the server lets any call take, streams aside. */
const CALL_TIMEOUT = 60_000;

export interface ClientOptions {
  /** The server's address, such as http://127.0.0.1:8080. */
  url: string;
  key: string;
  fetch?: typeof fetch;
}

interface Parts {
  query?: Record<string, string | number | boolean | string[] | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

export class Transport {
  readonly #url: string;
  readonly #key: string;
  readonly #fetch: typeof fetch;

  constructor(options: ClientOptions) {
    this.#url = new URL(options.url).href.replace(/\/+$/, "");
    this.#key = options.key;
    this.#fetch = options.fetch ?? ((...args) => fetch(...args));
  }

  /** Resolves to a successful answer whose body is still to be read. */
  protected async open(method: string, path: string, { query = {}, body, signal }: Parts): Promise<Response> {
    const url = new URL(this.#url + path);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(exact(name, value)));
    }
    const response = await this.#fetch(url, {
      method,
      headers: { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json" },
      body: body instanceof Blob ? body : encode(body),
      // A redirect, as from http to https, would turn a POST into a GET that may well succeed.
      redirect: "manual",
      signal,
    });
    if (!response.ok) throw await refusal(response);
    return response;
  }

  protected async call<T>(method: string, path: string, parts: Parts): Promise<T> {
    const limit = new TimeLimit(CALL_TIMEOUT, parts.signal);
    try {
      const response = await this.open(method, path, { ...parts, signal: limit.signal });
      return response.status === 204 ? (undefined as T) : await response.json();
    } finally {
      limit.end();
    }
  }
}

export function encode(body: unknown): string {
  return JSON.stringify(body, exact);
}

/** Refuses an id that JavaScript has rounded, since it would name another article or reader. */
function exact<T>(name: string, value: T): T {
  if (typeof value === "number" && !Number.isSafeInteger(value) && /^(id|\w+_id|channel|exclude)$/.test(name)) {
    throw new RangeError(`hotboard: ${name} ${value} is not an exact integer; pass it as a string`);
  }
  return value;
}

export function segment(value: string | number): string {
  // However they are escaped, fetch would resolve the dots, and make another call.
  if (value === "." || value === "..") throw new RangeError(`hotboard: a URL cannot hold the id "${value}"`);
  return encodeURIComponent(exact("id", value));
}
