// Benchmark: the evaluations a second of this browser.

import type { ArenaWorker } from "./arena-worker.js";
import { button, compact, counted, element, make, whole } from "./dom.js";
import { builtIn, compile } from "./files.js";
import { action } from "./problems.js";
import { Remote } from "./remote.js";
import type { Source } from "./shapes.js";

const GAMES = 512;
const ROUNDS = 5;

/** The median rate of some rounds, in which each worker plays games of its own. */
async function measure(workers: Remote<ArenaWorker>[], agent: Source, hasSimd: boolean) {
  const pieces = hasSimd ? 1000 : 200;
  const rates = [];
  for (let round = 0; round <= ROUNDS; round++) {
    const start = performance.now();
    const calls = workers.map((worker, nth) =>
      worker.call("benchmark", agent, round * workers.length + nth, GAMES, pieces, hasSimd),
    );
    const total = (await Promise.all(calls)).reduce((sum, count) => sum + count);
    // The first round lets the browser optimise the code.
    if (round > 0) rates.push((1000 * total) / (performance.now() - start));
  }
  return rates.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)] ?? 0;
}

export function setUpBenchmark(): void {
  const cores = navigator.hardwareConcurrency || 1;
  const rows = [
    { label: "One worker, one board at a time", workers: 1, hasSimd: false },
    { label: "One worker, with SIMD: 8 boards side by side", workers: 1, hasSimd: true },
    { label: `All cores, with SIMD: ${counted(cores, "worker")}`, workers: cores, hasSimd: true },
  ].map((row) => ({ ...row, shown: make("strong", "", "–"), bar: make("progress") }));
  for (const { label, shown, bar } of rows) {
    [bar.value, bar.ariaLabel] = [0, label];
    element("rates").append(make("div", "", make("p", "heading", label, shown), bar));
  }

  async function run(): Promise<void> {
    element("headline").textContent = "Measuring…";
    for (const { shown, bar } of rows) [shown.textContent, bar.value] = ["–", 0];
    const [module, agent] = await Promise.all([compile("arena"), builtIn("dellacherie")]);
    const workers = Array.from(
      { length: cores },
      () => new Remote<ArenaWorker>("arena-worker.js", module),
    );
    let best = 1;
    try {
      for (const row of rows) {
        const rate = await measure(workers.slice(0, row.workers), agent, row.hasSimd);
        best = Math.max(best, rate);
        for (const { bar } of rows) bar.max = best;
        [row.shown.textContent, row.bar.value] = [`${whole(rate)} /s`, rate];
      }
    } finally {
      for (const worker of workers) worker.stop();
    }
    element("headline").replaceChildren(make("strong", "", compact(best)), " evaluations a second");
  }

  let running: Promise<void> | undefined;
  button("measure").onclick = action(() => {
    running ??= run()
      .catch((error) => {
        element("headline").textContent = "";
        throw error;
      })
      .finally(() => {
        running = undefined;
      });
    return running;
  });
}
