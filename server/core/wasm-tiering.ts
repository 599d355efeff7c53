import v8 from "node:v8";

/**
 * By default V8 optimises much of a large wasm module as it starts, which takes a second of processor
 * time and holds up the exit. With this, only the functions that stay hot are optimised.
 */
export function optimiseOnlyHotWasm(): void {
  v8.setFlagsFromString("--wasm-tiering-budget=300000000");
}
