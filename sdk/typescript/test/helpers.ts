import assert from "node:assert/strict";
import { Client, type Counts } from "@hotboard/client";

/** A client of the real server, behind a network of the test's choosing. */
export function connect(network?: typeof fetch, key = process.env.HOTBOARD_KEY): Client {
  const url = process.env.HOTBOARD_URL;
  assert(url && key, "these tests write to the server at HOTBOARD_URL: run make test-sdk");
  return new Client({ url, key, fetch: network });
}

/** An answer that did not come from hotboard. */
export function proxyPage(status: number, headers = {}): Response {
  return new Response("<html>", { status, headers });
}

export function unique(): string {
  return crypto.randomUUID();
}

export async function counts(article: string): Promise<Counts> {
  await connect().sync();
  return (await connect().getArticleStats(article)).total;
}
