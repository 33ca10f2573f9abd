import type { Fault, Problem } from "./models.gen.js";

/** The server's refusal of a call. */
export class HotboardError extends Error {
  override readonly name = "HotboardError";
  /** What is wrong with the request: the first 20 faults. */
  readonly errors: Fault[];

  /** @param retryAfter How many seconds the server asks to be left alone. */
  constructor(
    readonly status: number,
    problem: Partial<Problem>,
    readonly retryAfter = 0,
  ) {
    super(`hotboard: ${status}: ${problem.detail}`);
    this.errors = problem.errors ?? [];
  }
}

export async function refusal(response: Response): Promise<HotboardError> {
  const problem = await response.json().catch(() => ({})); // a proxy's error page is not JSON
  const retryAfter = Number(response.headers.get("Retry-After")) || 0;
  return new HotboardError(response.status, { detail: response.statusText, ...problem }, retryAfter);
}

/** Whether the same call might succeed later. */
export function temporary(error: unknown): boolean {
  return !(error instanceof HotboardError) || error.status >= 500 || error.status === 408 || error.status === 429;
}

/**
 * The milliseconds to wait after an error, when so many tries failed before it.
 * The jitter keeps clients that failed together from returning together.
 */
export function backoff(failures: number, error: unknown): number {
  const asked = error instanceof HotboardError ? error.retryAfter * 1000 : 0;
  return asked + 100 * 2 ** Math.min(failures, 6) * (1 + Math.random());
}
