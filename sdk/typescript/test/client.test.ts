import assert from "node:assert/strict";
import { test } from "node:test";
import { HotboardError } from "@hotboard/client";
import { connect, proxyPage, unique } from "./helpers.js";

const title = "新闻\u2028on two lines";

/** Resolves to the ids of new articles, in the order of their board. */
async function publish(channel: string, length: number): Promise<string[]> {
  const articles = Array.from({ length }, (_, i) => ({
    id: channel + i,
    title,
    channel,
    published_at: new Date(Date.now() - (i + 1) * 60_000).toISOString(),
  }));
  await connect().putArticles({ articles });
  await connect().sync();
  return articles.map(({ id }) => id);
}

test("ids stay exact", async () => {
  for (const id of ["1302977754114826241", "a/b?c#d %2F+", "新闻"]) {
    await connect().putArticle(id, { title });
    assert.equal((await connect().getArticle(id)).id, id);
  }
});

test("an id that cannot stay exact is refused", async () => {
  await assert.rejects(connect().putArticles({ articles: [{ id: 2 ** 53, title }] }), RangeError);
  await assert.rejects(connect().getArticleStats(".."), RangeError);
});

test("queries carry lists", async () => {
  const channel = unique();
  await publish(channel, 3);
  const board = await connect().getBoard("hot", { channel, exclude: [`${channel}0`, `${channel}2`] });
  assert.deepEqual(
    board.items.map((item) => item.article.id),
    [`${channel}1`],
  );
});

test("a refusal names the field", async () => {
  const error = await connect()
    .putArticle(unique(), { title: "" })
    .catch((error) => error);
  assert(error instanceof HotboardError);
  assert.deepEqual([error.status, error.errors[0]?.location], [422, "body.title"]);
});

test("feed walks every page", async () => {
  const channel = unique();
  const want = await publish(channel, 5);
  const got = [];
  for await (const item of connect().feed({ channel, limit: 2 })) got.push(item.article.id);
  assert.deepEqual(got, want);
});

test("watch follows changes across a break, until it is aborted", async () => {
  const [channel, cut, stop] = [unique(), new AbortController(), new AbortController()];
  let connections = 0;
  const client = connect(async (url, init) => {
    if (++connections === 2) return proxyPage(502);
    return fetch(url, connections === 1 ? { ...init, signal: cut.signal } : init);
  });
  const boards = [];
  for await (const board of client.watch("hot", { channel }, stop.signal)) {
    boards.push(board.items.map((item) => item.article.title));
    if (boards.length === 2) cut.abort();
    if (boards.length === 3) stop.abort();
    await publish(channel, boards.length);
  }
  assert.deepEqual(boards, [[], [title], [title, title]]);
  assert.equal(connections, 3);
});

test("watch throws if it never connects", async () => {
  const client = connect(async () => proxyPage(502));
  await assert.rejects(client.watch("hot").next(), { status: 502 });
});
