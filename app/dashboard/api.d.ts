// The API's types come from its OpenAPI document (npm run types), so a change
// to the API that would break a page fails the type check.
import type { components, paths } from "./node_modules/.cache/openapi";

type Method = "get" | "post" | "patch" | "delete";
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : undefined;
type Operation<C> = C extends `${infer M} ${infer P extends keyof paths}` ? paths[P][Lowercase<M> & Method] : never;

declare global {
  type Schema = components["schemas"];

  /** A call such as "GET /v1/stats". */
  type Call = {
    [P in keyof paths]: { [M in Method]: paths[P][M] extends object ? `${Uppercase<M>} ${P}` : never }[Method];
  }[keyof paths];

  /** What a call answers when it succeeds. */
  type Answer<C extends Call> =
    Operation<C> extends { responses: infer R } ? Json<R[keyof R & (200 | 201 | 202 | 204)]> : never;

  /** The parameters of a call's path and query. Empty ones are left out. */
  type Params = Record<string, string | number | string[] | undefined>;

  type Child = Node | string | false | undefined | Child[];

  /** What a page is drawn for. The signal ends when the user leaves it. */
  type Visit = { query: Record<string, string | undefined>; signal: AbortSignal };
}
