/** Resolves after a time, or as soon as the signal aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const limit = new TimeLimit(milliseconds, signal);
    if (limit.signal.aborted) resolve();
    limit.signal.addEventListener("abort", () => resolve());
  });
}

/** Aborts after a time, or with its parent. AbortSignal.any would leak on a parent that lives long. */
export class TimeLimit {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly milliseconds: number,
    parent?: AbortSignal,
  ) {
    this.restart();
    parent?.addEventListener("abort", () => this.end(parent.reason), { signal: this.signal });
    if (parent?.aborted) this.end(parent.reason);
  }

  restart(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.end(new DOMException("hotboard: no answer", "TimeoutError")),
      this.milliseconds,
    );
  }

  /** Aborts now, and lets go of the timer and the parent. */
  end(reason?: unknown): void {
    clearTimeout(this.#timer);
    this.#controller.abort(reason);
  }
}
