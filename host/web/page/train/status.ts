// Says in words how far a training run has come.

import { compact, counted, element, figure, find, make, whole } from "../dom.js";
import type { Progress } from "../shapes.js";
import type { StoredRun } from "./store.js";

/** The run's strength, and the words that follow that figure. */
function strength({ curve, objective, result, rules }: Progress): [number, string] | undefined {
  const unit = objective === "score" ? "points a game" : "lines per death";
  if (!result) {
    const latest = curve.at(-1);
    return latest && [latest[1], `${unit} so far, ${rules}`];
  }
  const games = `in ${counted(result.games, "fresh game")}, ${rules}`;
  const [low, high] = result.ci95;
  if (objective === "score") return [result.mean_score, `${unit} ${games}`];
  if (result.lines_per_death === null || high === null) {
    return [result.mean_lines, `lines a game, with some stopped at the cap, ${games}`];
  }
  return [result.lines_per_death, `${unit} (95%: ${figure(low)} to ${figure(high)}) ${games}`];
}

export function showStatus({ progress, seconds }: StoredRun): void {
  const { done, generations, pieces, result, command } = progress;
  const stage = result ? "Finished" : `Generation ${whole(done)} of ${whole(generations)}`;
  const effort = done ? ` · ${compact(pieces)} pieces in ${whole(seconds)} s` : "";
  element("generation").textContent = stage + effort;
  Object.assign(find("progress", HTMLProgressElement), { max: generations, value: done });
  // A line must not break inside a flag.
  const flags = command.split(/ (?=--)/).flatMap((flag) => [" ", make("span", "", flag)]);
  element("command").replaceChildren(...flags.slice(1));

  const [value, words] = strength(progress) ?? [undefined, `Nothing has been learned yet.`];
  element("verdict").ariaLive = result ? "polite" : "off";
  element("verdict").replaceChildren(
    make("strong", "", value === undefined ? "" : figure(value)),
    ` ${words}`,
  );
}
