// The page's end of the worker that plays the session's agent.

import type { GameWorker } from "./game-worker.js";
import { Remote } from "./remote.js";
import { session } from "./session.js";
import type { View } from "./shapes.js";

export class AgentPlayer {
  #module: WebAssembly.Module;
  #remote: Remote<GameWorker> | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  get remote(): Remote<GameWorker> {
    this.#remote ??= new Remote("game-worker.js", this.#module);
    return this.#remote;
  }

  /** Starts the session's game. Whatever was asked about the last one is cancelled. */
  restart(): Promise<View> {
    if (!this.#remote?.isReady) {
      this.#remote?.stop();
      this.#remote = undefined;
    }
    return this.remote.call("start", session.source, session.fields);
  }
}
