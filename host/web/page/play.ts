// Play: a person and the agent get the same pieces, and the agent places one for each of the person's.

import { AgentPlayer } from "./agent-player.js";
import { Board } from "./board.js";
import { listen } from "./controls.js";
import { button, counted, element, nextFrame } from "./dom.js";
import { action, report } from "./problems.js";
import { onChange, session } from "./session.js";
import type { View } from "./shapes.js";
import { HumanGame } from "./wasm/game.js";

const FRAME = 1000 / 60;
const ANIMATION = 160;

/** Returns the function to call when this part comes into view. */
export function setUpPlay(module: WebAssembly.Module): () => void {
  const [section, table] = [element("play"), element("yours")];
  const boards = { yours: new Board(table), theirs: new Board(element("theirs")) };
  const rival = new AgentPlayer(module);
  let game: HumanGame | undefined;
  let yours: View;
  let theirs: View | undefined;
  let state: "ready" | "playing" | "paused" | "over" = "ready";

  function standing(): string {
    const { name } = session.facts;
    if (state === "ready" || !theirs)
      return `You and ${name} get the same pieces. Can you keep up?`;
    const unit = yours.score === null ? "line" : "point";
    const lead = (yours.score ?? yours.lines) - (theirs.score ?? theirs.lines);
    const margin = counted(Math.abs(lead), unit);
    if (state !== "over") {
      return lead ? `${lead > 0 ? "You lead" : `${name} leads`} by ${margin}.` : "Neck and neck.";
    }
    const verdict = lead ? `${lead > 0 ? "you win" : `${name} wins`} by ${margin}` : "it is a draw";
    return `After ${counted(yours.pieces, "piece")}, ${verdict}.`;
  }

  function showState(): void {
    const banners = { ready: "Press Start", playing: "", paused: "Paused", over: "Game over" };
    boards.yours.say(banners[state]);
    button("begin").textContent = state === "ready" ? "Start" : "Again";
    button("rest").hidden = state === "ready" || state === "over";
    button("rest").textContent = state === "paused" ? "Resume" : "Pause";
    const [shown, text] = [element("standing"), standing()];
    if (shown.textContent !== text) shown.textContent = text;
  }

  function showTheirs(view: View): void {
    theirs = view;
    boards.theirs.show(view, ANIMATION);
    boards.theirs.say(view.isOver ? "Game over" : "");
    showState();
  }

  /** Shows the person's game, and lets the agent answer if a piece was placed. */
  function update(current: HumanGame): void {
    const before = yours.pieces;
    yours = JSON.parse(current.view());
    boards.yours.show(yours, ANIMATION);
    if (yours.pieces > before) rival.remote.call("play", 1).then(showTheirs, report);
    if (yours.isOver) {
      state = "over";
      showState();
    }
  }

  function reset(): HumanGame {
    game = new HumanGame(session.setup);
    [yours, theirs, state] = [JSON.parse(game.view()), undefined, "ready"];
    boards.yours.show(yours);
    element("rival").textContent = session.facts.name;
    const has = { hold: yours.hasHold, down: game.isSteered };
    for (const [name, isUsed] of Object.entries(has)) {
      for (const one of section.querySelectorAll(`[value=${name}], [data-button=${name}]`)) {
        one.toggleAttribute("hidden", !isUsed);
      }
    }
    showState();
    rival.restart().then(showTheirs, report);
    return game;
  }

  /** Lets the frames of a game with gravity pass. */
  async function fall(current: HumanGame): Promise<void> {
    let [owed, last] = [0, await nextFrame()];
    while (current === game && state !== "over") {
      const now = await nextFrame();
      if (state === "playing" && !section.hidden) owed += Math.min(now - last, 100);
      last = now;
      for (; owed >= FRAME && current === game; owed -= FRAME) {
        current.frame();
        update(current);
      }
    }
  }

  function setPaused(isPaused: boolean): void {
    if (state !== "playing" && state !== "paused") return;
    state = isPaused ? "paused" : "playing";
    showState();
    if (!isPaused) table.focus({ preventScroll: true });
  }

  listen(table, (pressed, isRepeat) => {
    if (state !== "playing" || !game) return;
    game.press(pressed, isRepeat);
    update(game);
  });
  table.addEventListener("keydown", ({ key }) => {
    if (key.toLowerCase() === "p" || key === "Escape") setPaused(state === "playing");
    if (key === "Enter" && state !== "playing" && state !== "paused") button("begin").click();
  });
  addEventListener("blur", () => game?.hasGravity && setPaused(true));
  button("rest").onclick = () => setPaused(state === "playing");
  button("begin").onclick = action(async () => {
    const started = reset();
    state = "playing";
    setPaused(false);
    section.scrollIntoView({ block: "nearest" });
    if (started.hasGravity) await fall(started);
  });
  onChange(() => {
    game = undefined;
    if (!section.hidden) reset();
  });
  return () => (game ? setPaused(true) : reset());
}
