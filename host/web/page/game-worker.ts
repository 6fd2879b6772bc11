// The worker that plays one agent's game. A deep search may take long, and must not freeze the page.

import { serve } from "./remote.js";
import type { Choice, GameFields, Source, View } from "./shapes.js";
import load, { Agent, AgentGame, Setup } from "./wasm/game.js";

/** The milliseconds after which `play` starts no more moves. */
const BUDGET = 20;

let game: AgentGame;

const functions = {
  start(source: Source, fields: GameFields): View {
    const agent = new Agent(source.text, source.fileName);
    game?.free();
    game = new AgentGame(agent, new Setup(agent, JSON.stringify(fields)));
    agent.free();
    return JSON.parse(game.view());
  },

  handTo(source: Source): void {
    game.handTo(new Agent(source.text, source.fileName));
  },

  /** Plays some moves, or as many of them as fit in the budget. */
  play(moves: number): View {
    const start = performance.now();
    for (let left = moves, run = 1; left > 0; ) {
      const goesOn = game.play(Math.min(run, left));
      const spent = performance.now() - start;
      if (!goesOn || spent > BUDGET) break;
      left -= run;
      if (spent < BUDGET / 4) run *= 2;
    }
    return JSON.parse(game.view());
  },

  choices: (most: number): Choice[] => JSON.parse(game.choices(most)),
};

export type GameWorker = typeof functions;
serve(load, functions);
