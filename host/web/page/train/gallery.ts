// The games of some candidates, side by side. They are played here only to be seen: training plays its own.

import { counted, element, make, nextFrame } from "../dom.js";
import { paintBoard } from "../paint.js";
import type { GameFields, View } from "../shapes.js";
import { Agent, AgentGame, Setup } from "../wasm/game.js";
import type { Sample } from "./store.js";

export const TILES = 12;

/** The milliseconds of a move. */
const MOVE = 110;

/** The moves for which a lost game stays in view, and after which a newer candidate takes over any game. */
const [LINGER, TENURE] = [6, 40];

interface Playing {
  game: AgentGame;
  generation: number;
  movesSinceLoss: number;
  moves: number;
}

export class Gallery {
  #root = element("gallery");
  #tiles = Array.from({ length: TILES }, () => {
    const [canvas, title, lines] = [make("canvas"), make("span"), make("span")];
    const figure = make("figure", "", canvas, make("figcaption", "", title, lines));
    return { figure, canvas, title, lines, playing: undefined as Playing | undefined, rounds: 0 };
  });
  #sample: Sample = { generation: 0, files: [] };
  #fields: GameFields = {};
  #isAnimating = false;

  constructor() {
    this.#root.append(...this.#tiles.map((tile) => tile.figure));
  }

  /** Gives the candidates that take over as games end. With `isNewRun`, they take over at once. */
  show(sample: Sample, fields: GameFields, isNewRun: boolean): void {
    [this.#sample, this.#fields] = [sample, fields];
    if (!isNewRun) return;
    for (const tile of this.#tiles) {
      tile.playing?.game.free();
      [tile.playing, tile.rounds] = [undefined, 0];
    }
    this.#move();
  }

  /** Plays for as long as the gallery is in view. */
  async animate(): Promise<void> {
    if (this.#isAnimating) return;
    this.#isAnimating = true;
    for (let last = 0; this.#root.offsetParent; ) {
      const now = await nextFrame();
      if (now - last < MOVE) continue;
      last = now;
      this.#move();
    }
    this.#isAnimating = false;
  }

  #start(file: string, seed: number): Playing {
    const agent = new Agent(file, "candidate");
    const setup = new Setup(agent, JSON.stringify({ ...this.#fields, seed: String(seed) }));
    const game = new AgentGame(agent, setup);
    agent.free();
    return { game, generation: this.#sample.generation, movesSinceLoss: 0, moves: 0 };
  }

  #move(): void {
    this.#tiles.forEach((tile, nth) => {
      const file = this.#sample.files[nth];
      tile.figure.hidden = !file;
      if (!file) return;
      let { playing } = tile;
      const isOld = playing?.generation !== this.#sample.generation;
      if (!playing || playing.movesSinceLoss > LINGER || (isOld && playing.moves > TENURE + nth)) {
        playing?.game.free();
        playing = tile.playing = this.#start(file, tile.rounds++);
      }
      playing.moves++;
      if (!playing.game.play(1)) playing.movesSinceLoss++;
      const view: View = JSON.parse(playing.game.view());
      this.#root.classList.toggle("tall", view.height > 14);
      paintBoard(tile.canvas, view);
      tile.title.textContent = `gen ${playing.generation}`;
      tile.lines.textContent = counted(view.lines, "line");
    });
  }
}
