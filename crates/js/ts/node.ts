// Node's entry point, which needs no `await init()`.
import { readFileSync } from "node:fs";

import { initFromBytes } from "./load.js";

initFromBytes(readFileSync(new URL("./wasm/statusguard_bg.wasm", import.meta.url)));

export * from "./index.js";
export { default } from "./index.js";
