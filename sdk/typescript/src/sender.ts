import type { Client } from "./client.js";
import { Delivery, type GiveUp } from "./delivery.js";
import type { Event } from "./models.gen.js";
import { sleep } from "./timers.js";
import { encode } from "./transport.js";

const BATCH_SIZE = 1000;
/** How many milliseconds a batch that is not full waits for more. */
const LINGER = 200;
/** More characters than any valid event has. */
const MAX_EVENT_LENGTH = 8192;

export interface SenderOptions {
  /** The most events that wait or are on their way; by default 100,000. */
  capacity?: number;
  /** Gets every event that is given up, once, and why. By default they go to console.error. */
  onError?: GiveUp;
}

/** Delivers events in the background, in batches and in order. Each is counted once or given to onError. */
export class Sender {
  readonly #abort = new AbortController();
  /** Only the first is on its way, and only the last is open. */
  readonly #batches: Batch[] = [];
  #size = 0;
  #lost = 0;
  #closed = false;

  constructor(
    private readonly client: Client,
    private readonly options: SenderOptions = {},
  ) {}

  /**
   * Queues an event and returns whether it could. It never waits for the server, and never throws.
   * An event without an id or a time gets them now, and keeps them in every try.
   */
  send(event: Event): boolean {
    const stamped = { ...event, id: event.id ?? crypto.randomUUID(), at: event.at ?? new Date().toISOString() };
    try {
      if (this.#closed) throw new Error("hotboard: the sender is closed");
      if (this.#size >= (this.options.capacity ?? 100_000)) throw new Error("hotboard: the sender is full");
      if (encode(stamped).length > MAX_EVENT_LENGTH) throw new RangeError("hotboard: the event is too large");
    } catch (error) {
      this.#giveUp([stamped], error);
      return false;
    }
    const last = this.#batches.at(-1);
    const batch = last?.open ? last : this.#startBatch(last);
    this.#size++;
    if (batch.events.push(stamped) === BATCH_SIZE) {
      batch.open = false;
      batch.hurry.abort();
    }
    return true;
  }

  /** Resolves when every event sent before it is stored or given up. */
  async flush(): Promise<void> {
    const last = this.#batches.at(-1);
    last?.hurry.abort();
    await last?.settled;
  }

  /**
   * Takes no more events and delivers those that wait. After the timeout, in milliseconds, it gives
   * up on the rest. It resolves to the number of events that the sender ever gave up on.
   */
  async close(timeout = 30_000): Promise<number> {
    this.#closed = true;
    const timer = setTimeout(() => this.#abort.abort(new Error("hotboard: the sender is closed")), timeout);
    await this.flush();
    clearTimeout(timer);
    return this.#lost;
  }

  #startBatch(previous?: Batch): Batch {
    const hurry = new AbortController();
    const settled = Promise.all([previous?.settled, sleep(LINGER, hurry.signal)]).then(async () => {
      batch.open = false;
      await new Delivery(this.client, this.#giveUp, this.#abort.signal).deliver(batch.events);
      this.#size -= batch.events.length;
      this.#batches.shift();
    });
    const batch: Batch = { events: [], open: true, hurry, settled };
    this.#batches.push(batch);
    return batch;
  }

  readonly #giveUp: GiveUp = (events, error) => {
    this.#lost += events.length;
    // Neither a throw nor a rejection in the callback may stop the sender, or the program.
    (async () => (this.options.onError ?? log)(events, error))().catch(console.error);
  };
}

interface Batch {
  events: Event[];
  /** Whether it takes more events. */
  open: boolean;
  /** Cuts the lingering short. */
  hurry: AbortController;
  settled: Promise<void>;
}

function log(events: Event[], error: unknown): void {
  console.error(`hotboard: gave up on ${events.length} events:`, error);
}
