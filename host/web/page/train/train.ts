// Train: starts, stops and resumes a run, and hands its agent to the rest of the page.

import { button, find } from "../dom.js";
import { compile } from "../files.js";
import { action, report } from "../problems.js";
import { choose, session } from "../session.js";
import type { TrainFields } from "../shapes.js";
import load, { Run } from "../wasm/arena.js";
import { drawChart } from "./chart.js";
import { TrainForm } from "./form.js";
import { Gallery, TILES } from "./gallery.js";
import { showStatus } from "./status.js";
import { readRun, type StoredRun, writeRun } from "./store.js";
import { Workers } from "./workers.js";

/** A run in which no game has been played. */
function fresh(fields: TrainFields): StoredRun {
  const run = Run.start(JSON.stringify(fields));
  const sample = { generation: 1, files: run.candidates(TILES) };
  const made = {
    fields,
    saved: run.save(),
    progress: JSON.parse(run.progress()),
    sample,
    seconds: 0,
  };
  run.free();
  return made;
}

/** Returns the function to call when this part comes into view. */
export async function setUpTrain(go: (part: "watch" | "home") => void): Promise<() => void> {
  const module = await compile("arena");
  await load({ module_or_path: module });
  const [form, gallery] = [new TrainForm(), new Gallery()];
  let run = fresh(form.fields);
  let isBegun = false;
  let workers: Workers | undefined;

  const redraw = () => drawChart(run.progress, run.baselines ?? []);

  function show(next: StoredRun, isNewRun = false): void {
    run = next;
    showStatus(run);
    redraw();
    gallery.show(run.sample, run.progress.game, isNewRun);
    showButtons();
  }

  function showButtons(): void {
    const [start, stop] = [button("start"), button("stop")];
    const isUnfinished = isBegun && !run.progress.result;
    if (!isUnfinished && document.activeElement === stop) start.focus();
    start.textContent = isBegun ? "Start afresh" : "Start training";
    start.classList.toggle("primary", !isBegun);
    stop.textContent = workers ? "Stop" : "Go on";
    stop.hidden = !isUnfinished;
    button("adopt").disabled = button("keep").disabled = run.progress.done === 0;
    button("adopt").classList.toggle("primary", Boolean(run.progress.result));
  }

  function stop(): void {
    workers?.stop();
    workers = undefined;
    showButtons();
  }

  let hasWarned = false;
  async function keep(state: StoredRun): Promise<void> {
    await writeRun(state).catch((error) => {
      if (!hasWarned)
        report(`This browser will not store the run, so a reload would lose it: ${error}`);
      hasWarned = true;
    });
  }

  async function train(): Promise<void> {
    const mine = new Workers(module, form.workers);
    workers = mine;
    showButtons();
    // A state is shown only once it is stored. The workers go on meanwhile.
    let storing = keep(run);
    try {
      for await (const state of mine.train(run)) {
        await storing;
        if (workers !== mine) return;
        storing = keep(state).then(() => (workers === mine ? show(state) : undefined));
      }
      await storing;
    } finally {
      if (workers === mine) stop();
    }
  }

  function adopt(part: "watch" | "home"): void {
    const restored = Run.restore(run.saved);
    const text = restored.agent() ?? "";
    restored.free();
    choose({ fileName: "agent.toml", text }, { ...run.progress.game, seed: session.fields.seed });
    go(part);
  }

  form.root.onchange = action(() => {
    const preview = fresh(form.fields);
    form.showDefaults(preview.progress);
    if (!isBegun) show(preview, true);
  });
  form.root.onsubmit = action((event: SubmitEvent) => {
    event.preventDefault();
    const next = fresh(form.fields);
    if (run.progress.done > 0 && !confirm("Start afresh? That replaces the run that you have."))
      return;
    stop();
    isBegun = true;
    show(next, true);
    button("stop").focus();
    return train();
  });
  button("stop").onclick = action(() => (workers ? stop() : train()));
  button("adopt").onclick = action(() => adopt("watch"));
  button("keep").onclick = action(() => adopt("home"));

  try {
    const stored = await readRun().catch(() => undefined);
    if (stored) {
      Run.restore(stored.saved).free();
      [form.fields, run, isBegun] = [stored.fields, stored, true];
    }
  } catch (error) {
    report(error);
  }
  form.showDefaults(run.progress);
  show(run, true);
  new ResizeObserver(redraw).observe(find("chart", SVGSVGElement));
  return () => gallery.animate().catch(report);
}
