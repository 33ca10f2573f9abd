// The address of a page is "#/page?name=value", so every view can be bookmarked.

export function current() {
  const [page, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { page: page || "boards", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {Params} params */
export function queryString(params) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) {
      if (value !== undefined && value !== "") query.append(name, String(value));
    }
  }
  return query.size ? `?${query}` : "";
}

/**
 * @param {string} page
 * @param {Params} [params]
 */
export const addressOf = (page, params = {}) => `#/${page}${queryString(params)}`;

/**
 * The present address with some parameters changed.
 * @param {Params} changes
 */
export function changed(changes) {
  const { page, query } = current();
  return addressOf(page, { ...query, ...changes });
}

/** @param {Params} changes */
export const change = (changes) => location.assign(changed(changes));
