// A worker that holds a copy of a training run, or that runs the benchmark.

import { serve } from "./remote.js";
import type { Progress, Source } from "./shapes.js";
import load, { Agent, benchmark, Run, Setup } from "./wasm/arena.js";

let run: Run;

const functions = {
  restore(saved: string): void {
    run = Run.restore(saved);
  },
  play: (nth: number, shares: number) => run.play(nth, shares),
  tell: (shares: string[]) => run.tell(shares),
  candidates: (most: number) => run.candidates(most),
  state: () => ({ saved: run.save(), progress: JSON.parse(run.progress()) as Progress }),
  measure: (source: Source, games: number) =>
    run.measure(new Agent(source.text, source.fileName), games),

  /** Plays the games of one seed, and returns the number of evaluations. */
  benchmark(source: Source, seed: number, games: number, pieces: number, hasSimd: boolean): number {
    const agent = new Agent(source.text, source.fileName);
    const setup = new Setup(agent, JSON.stringify({ seed: String(seed) }));
    return benchmark(agent, setup, games, pieces, hasSimd);
  },
};

export type ArenaWorker = typeof functions;
serve(load, functions);
