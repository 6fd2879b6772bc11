// Fetches the site's own files, each when it is first needed.

import type { Source } from "./shapes.js";
import { builtInNames, lookUp } from "./wasm/game.js";

export async function fetchBytes(path: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(new URL(path, import.meta.url)).catch(() => {
    throw new Error(`cannot load ${path}: the server does not answer`);
  });
  if (!response.ok) throw new Error(`cannot load ${path}: the server answers ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** Compiles a module once, for the page and all its workers. `arena` adds training to `game`. */
export function compile(name: "game" | "arena"): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? fetchBytes(`wasm/${name}_bg.wasm`).then(WebAssembly.compile);
  modules.set(name, module);
  module.catch(() => modules.delete(name));
  return module;
}

export async function builtIn(typed: string): Promise<Source> {
  const name = lookUp("agent", typed, builtInNames());
  return { ...(await agentFile("agents", name)), builtIn: name };
}

/** An agent that is no longer built in, but that stored links name. */
export function retired(name: string): Promise<Source> {
  return agentFile("agents/retired", name);
}

async function agentFile(folder: string, name: string): Promise<Source> {
  const fileName = `${name}.toml`;
  return { fileName, text: new TextDecoder().decode(await fetchBytes(`${folder}/${fileName}`)) };
}
