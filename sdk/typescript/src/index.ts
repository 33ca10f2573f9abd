export { Client } from "./client.js";
export { HotboardError } from "./errors.js";
export type * from "./models.gen.js";
export { Sender, type SenderOptions } from "./sender.js";
export type { ClientOptions } from "./transport.js";
