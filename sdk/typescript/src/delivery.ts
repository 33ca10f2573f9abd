import type { Client } from "./client.js";
import { backoff, HotboardError, temporary } from "./errors.js";
import type { Event } from "./models.gen.js";
import { sleep } from "./timers.js";

/** Well within the hour for which a server is sure to remember an id. Past that hour, a resend could count twice. */
const RETRY_FOR = 30 * 60_000;
/** How many failures pass in silence. Without a warning, a wrong address would show only after RETRY_FOR. */
const WARN_AFTER = 3;

export type GiveUp = (events: Event[], error: unknown) => void;

/** Gets one batch to the server. */
export class Delivery {
  readonly #deadline = Date.now() + RETRY_FOR;

  constructor(
    private readonly client: Client,
    private readonly giveUp: GiveUp,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves when each event is stored or given up. */
  async deliver(events: Event[]): Promise<void> {
    try {
      if (events.length > 0) await this.#post(events);
    } catch (error) {
      const rest = this.#dropNamed(events, error);
      const half = events.length >> 1;
      if (rest.length < events.length) {
        await this.deliver(rest);
      } else if (half > 0 && error instanceof HotboardError && (error.status === 400 || error.status === 413)) {
        await this.deliver(events.slice(0, half));
        await this.deliver(events.slice(half));
      } else {
        this.giveUp(events, error);
      }
    }
  }

  async #post(events: Event[]): Promise<void> {
    for (let failures = 0; ; failures++) {
      try {
        await this.client.sendEvents({ events }, this.signal);
        return;
      } catch (error) {
        const wait = backoff(failures, error);
        if (!temporary(error) || Date.now() + wait > this.#deadline) throw error;
        if (failures === WARN_AFTER) console.warn("hotboard: cannot deliver events, and keeps trying:", error);
        await sleep(wait, this.signal);
        // A process that was frozen, as serverless ones are, has slept for much longer.
        if (this.signal.aborted || Date.now() > this.#deadline) throw error;
      }
    }
  }

  /** Gives up on the events that a refusal names, and returns the others. */
  #dropNamed(events: Event[], error: unknown): Event[] {
    if (!(error instanceof HotboardError)) return events;
    return events.filter((event, index) => {
      const fault = error.errors.find(({ location }) => location.startsWith(`body.events[${index}]`));
      if (!fault) return true;
      const detail = `${fault.location}: ${fault.message}`;
      this.giveUp([event], new HotboardError(error.status, { detail, errors: [fault] }));
      return false;
    });
  }
}
