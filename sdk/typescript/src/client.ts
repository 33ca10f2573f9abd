import { createParser } from "eventsource-parser";
import { Calls } from "./calls.gen.js";
import { backoff, temporary } from "./errors.js";
import type { BoardPage, Item } from "./models.gen.js";
import { sleep, TimeLimit } from "./timers.js";

/** Three of the server's heartbeats. */
const SILENCE_LIMIT = 45_000;

type StreamArguments = Parameters<Calls["streamBoard"]>;

/** Calls one hotboard. A call is made once. If the server refuses it, it rejects with a HotboardError. */
export class Client extends Calls {
  /** Yields the items of a feed, and fetches each page when it is reached. */
  async *feed(...[query, signal]: Parameters<Calls["getFeed"]>): AsyncGenerator<Item, void> {
    let cursor = query?.cursor;
    do {
      const page = await this.getFeed({ ...query, cursor }, signal);
      yield* page.items;
      cursor = page.next_cursor;
    } while (cursor);
  }

  /**
   * Yields a board as it stands, and again whenever it changes.
   *
   * Once it has yielded a board, it reconnects for as long as it takes. It throws if the first
   * connection fails or the server refuses, and returns when the signal aborts.
   */
  async *watch(...[board, query, signal]: StreamArguments): AsyncGenerator<BoardPage, void> {
    let connected = false;
    for (let failures = 0; !signal?.aborted; failures++) {
      try {
        for await (const page of this.#follow(board, query, signal)) {
          connected = true;
          failures = 0;
          yield page;
        }
      } catch (error) {
        if (!signal?.aborted && !(connected && temporary(error))) throw error;
        await sleep(backoff(failures, error), signal);
      }
    }
  }

  /** Reads one connection, and throws when it ends. */
  async *#follow(...[board, query, signal]: StreamArguments): AsyncGenerator<BoardPage, never> {
    const silence = new TimeLimit(SILENCE_LIMIT, signal);
    const pages: BoardPage[] = [];
    const parser = createParser({ onEvent: ({ data }) => pages.push(JSON.parse(data)) });
    try {
      const { body } = await this.streamBoard(board, query, silence.signal);
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
        silence.restart();
        parser.feed(read.value);
        yield* pages.splice(0);
      }
      throw new Error("hotboard: the stream ended");
    } finally {
      silence.end();
    }
  }
}
