// Follows a board. EventSource cannot send a header, and only a public key may go in a URL, so this uses fetch.

import { ApiError, request, unreachable } from "./api.js";

const retryAfter = 2000;
/** The server sends something every 15 seconds. Longer silence is a dead connection. */
const longestSilence = 40_000;

/**
 * Reconnects until the signal ends. It rejects only if the server refuses the board.
 * @param {Params} params
 * @param {AbortSignal} signal
 * @param {{ onBoard: (board: Schema["BoardPage"]) => void, onBreak: () => void }} listener
 */
export async function followBoard(params, signal, { onBoard, onBreak }) {
  while (!signal.aborted) {
    // A browser has six connections to a server, and hidden tabs must not hold them.
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
      continue;
    }
    try {
      await read(params, signal, onBoard);
    } catch (error) {
      if (error instanceof ApiError && !error.passing) throw error;
    }
    if (signal.aborted || document.hidden) continue;
    onBreak();
    await new Promise((resolve) => setTimeout(resolve, retryAfter));
  }
}

/**
 * @param {Params} params
 * @param {AbortSignal} signal
 * @param {(board: Schema["BoardPage"]) => void} onBoard
 */
async function read(params, signal, onBoard) {
  const connection = new AbortController();
  const giveUp = () => connection.abort(unreachable());
  let watchdog = setTimeout(giveUp, longestSilence);
  document.addEventListener("visibilitychange", () => connection.abort(), { signal: connection.signal });
  try {
    const { body } = await request("GET /v1/boards/{board}/stream", params, {
      signal: AbortSignal.any([signal, connection.signal]),
    });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(giveUp, longestSilence);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      // Each event is a whole board, so only the last one matters.
      const data = lines.findLast((line) => line.startsWith("data: "));
      if (data) onBoard(JSON.parse(data.slice("data: ".length)));
    }
  } finally {
    clearTimeout(watchdog);
    connection.abort();
  }
}
