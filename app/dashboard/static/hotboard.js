// hotboard's page script. It reports a view, and defines <hot-board>.
//
//   <script async src="https://hotboard.example/hotboard.js" data-key="PUBLIC_KEY" data-article="ID"></script>
//   <hot-board limit="5"></hot-board>
//
// It is a classic script in one file, so that a page pays one request for it.
(() => {
  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement)) throw new Error('hotboard: load the script without type="module"');
  const { key, article } = script.dataset;
  if (!key) throw new Error("hotboard: the script tag needs data-key, with a public key");

  /** @param {string} path */
  const urlOf = (path) => new URL(`v1/${path}?key=${encodeURIComponent(key)}`, script.src);

  /** @param {Response} response */
  async function answer(response) {
    if (!response.ok) throw new Error((await response.json()).detail);
    return response.json();
  }

  /** @param {Error} error */
  const warn = (error) => error.name !== "AbortError" && console.warn(`hotboard: ${error.message}`);

  /** @param {string} id */
  async function view(id) {
    // A page that is prerendered, or opened behind another, has not been seen yet.
    while (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    // Sent as plain text, it needs no preflight. Unlike a beacon, it has an Origin under any referrer policy.
    const body = JSON.stringify({ events: [{ type: "view", article_id: id }] });
    await fetch(urlOf("events"), { method: "POST", body, keepalive: true, credentials: "omit" })
      .then(answer)
      .catch(warn);
  }

  /** @param {Schema["Item"]} item */
  function row({ article: { id, title, url } }) {
    const li = document.createElement("li");
    const link = li.appendChild(document.createElement("a"));
    [li.dataset.article, link.textContent, link.dir] = [id, title, "auto"];
    if (url) link.href = url;
    if (!/^https?:$/.test(link.protocol)) link.removeAttribute("href");
    return li;
  }

  const filters = ["channel", "tag", "period", "by", "limit", "exclude"];

  // It has no shadow root and no style of its own: the site's CSS applies to its list.
  class HotBoard extends HTMLElement {
    static observedAttributes = ["board", "stream", "refresh", ...filters];

    /** @type {AbortController | undefined} Set while it is in the document. */
    #following;
    #drawn = "";

    connectedCallback() {
      this.#follow();
    }

    disconnectedCallback() {
      this.#following?.abort();
      this.#following = undefined;
    }

    attributeChangedCallback() {
      if (this.#following) this.#follow();
    }

    #follow() {
      this.#following?.abort();
      this.#following = new AbortController();
      const { signal } = this.#following;
      document.addEventListener("visibilitychange", () => this.#follow(), { signal });
      if (document.hidden) return;

      const streams = this.hasAttribute("stream");
      const url = urlOf(`boards/${encodeURIComponent(this.getAttribute("board") ?? "hot")}${streams ? "/stream" : ""}`);
      for (const name of filters) {
        const value = this.getAttribute(name) ?? (name === "limit" ? "10" : "");
        if (value) url.searchParams.set(name, value);
      }

      /** @type {EventSource | undefined} */
      let source;
      const read = () => {
        if (!streams) {
          fetch(url, { signal, credentials: "omit" })
            .then(answer)
            .then((board) => this.#draw(board), warn);
        } else if (!source || source.readyState === EventSource.CLOSED) {
          // It reconnects by itself, except after a refusal such as a 503.
          source = new EventSource(url);
          source.addEventListener("board", ({ data }) => this.#draw(JSON.parse(data)));
        }
      };
      const timer = setInterval(read, 1000 * Math.min(Math.max(Number(this.getAttribute("refresh")) || 30, 2), 86_400));
      signal.addEventListener("abort", () => {
        clearInterval(timer);
        source?.close();
      });
      read();
    }

    /** @param {Schema["BoardPage"]} board */
    #draw(board) {
      const state = JSON.stringify(board.items.map(({ article }) => [article.id, article.title, article.url]));
      if (state !== this.#drawn) {
        this.#drawn = state;
        const focused = this.querySelector("li:focus-within")?.getAttribute("data-article");
        const rows = board.items.map(row);
        const list = document.createElement("ol");
        list.append(...rows);
        this.replaceChildren(list);
        this.toggleAttribute("empty", rows.length === 0);
        rows
          .find((li) => li.dataset.article === focused)
          ?.querySelector("a")
          ?.focus({ preventScroll: true });
      }
      this.dispatchEvent(new CustomEvent("board", { detail: board }));
    }
  }

  if (!customElements.get("hot-board")) customElements.define("hot-board", HotBoard);
  Object.assign(window, { hotboard: { view } });
  if (article) view(article);
})();
