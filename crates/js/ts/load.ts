import load, { initSync } from "./wasm/statusguard.js";

let isLoaded = false;

/**
 * Loads the WebAssembly module. A browser must await this once; in Node it is already done.
 * @param source Where the module is, if not beside this file.
 */
export async function init(source?: string | URL | Response | BufferSource): Promise<void> {
  await load(source === undefined ? undefined : { module_or_path: source });
  isLoaded = true;
}

export function initFromBytes(module: BufferSource): void {
  initSync({ module });
  isLoaded = true;
}

export function requireLoaded(): void {
  if (!isLoaded) {
    throw new Error("statusguard is not loaded: await init() first");
  }
}
