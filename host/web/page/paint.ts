// Draws boards and pieces on canvases.

import type { Shape, View } from "./shapes.js";

const WIDTH = 10;

const colours = new Map<string, string>();
export const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.addEventListener("change", () => colours.clear());

/** The value of one of the style sheet's variables. */
function colour(name: string): string {
  const known = colours.get(name);
  if (known) return known;
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colours.set(name, value);
  return value;
}

/** Clears a canvas, and makes its unit a cell, with the origin at the top left. */
function begin(canvas: HTMLCanvasElement, columns: number, rows: number) {
  canvas.style.aspectRatio = `${columns} / ${rows}`;
  const cell = Math.max(4, Math.ceil((canvas.clientWidth * devicePixelRatio) / columns));
  if (canvas.width !== columns * cell || canvas.height !== rows * cell) {
    [canvas.width, canvas.height] = [columns * cell, rows * cell];
  }
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.setTransform(cell, 0, 0, cell, 0, 0);
  pen.clearRect(0, 0, columns, rows);
  return pen;
}

function block(pen: CanvasRenderingContext2D, x: number, top: number, fill: string, alpha = 1) {
  pen.globalAlpha = alpha;
  pen.fillStyle = fill;
  pen.beginPath();
  pen.roundRect(x + 0.04, top + 0.04, 0.92, 0.92, 0.16);
  pen.fill();
  pen.globalAlpha = alpha * 0.22;
  pen.fillStyle = "#fff";
  pen.fillRect(x + 0.17, top + 0.14, 0.66, 0.13);
  pen.globalAlpha = 1;
}

/** Draws the outline of a shape, `inset` cells inside its edge, so that several can overlap. */
function ghost(pen: CanvasRenderingContext2D, cells: Shape["cells"], tint: string, inset: number) {
  const has = (x: number, y: number) => cells.some((cell) => cell[0] === x && cell[1] === y);
  pen.fillStyle = pen.strokeStyle = tint;
  pen.lineWidth = 0.08;
  pen.lineCap = "round";
  pen.beginPath();
  for (const [x, y] of cells) {
    pen.globalAlpha = 0.16;
    pen.fillRect(x, y, 1, 1);
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ] as const) {
      if (has(x + dx, y + dy)) continue;
      // An edge stops short at an outer corner, and runs on at an inner one.
      const end = (side: number): [number, number] => {
        const [ax, ay] = [side * dy, side * dx];
        const bend = has(x + ax, y + ay) ? Number(has(x + ax + dx, y + ay + dy)) : -1;
        const [out, along] = [0.5 - inset, 0.5 + bend * inset];
        return [x + 0.5 + dx * out + ax * along, y + 0.5 + dy * out + ay * along];
      };
      pen.moveTo(...end(1));
      pen.lineTo(...end(-1));
    }
  }
  pen.globalAlpha = 1;
  pen.stroke();
}

/**
 * Draws a board. `age` goes from 0 to 1 after a move, while its trail fades and its full rows close up.
 * `ghosts` are drawn as numbered outlines.
 */
export function paintBoard(canvas: HTMLCanvasElement, view: View, age = 1, ghosts: Shape[] = []) {
  const rows = view.rows.length;
  const pen = begin(canvas, WIDTH, rows);
  const top = (y: number) => rows - 1 - y;
  const flipped = (shape: Shape) => shape.cells.map(([x, y]): [number, number] => [x, top(y)]);

  pen.fillStyle = colour("line");
  for (let x = 1; x < WIDTH; x++) pen.fillRect(x - 0.015, rows - view.height, 0.03, view.height);
  for (let y = 1; y <= view.height; y++) pen.fillRect(0, rows - y - 0.015, WIDTH, 0.03);

  if (view.placed && age < 1) {
    const cells = flipped(view.placed);
    for (const x of new Set(cells.map((cell) => cell[0]))) {
      const end = Math.min(...cells.filter((cell) => cell[0] === x).map((cell) => cell[1]));
      const trail = pen.createLinearGradient(0, end - 12, 0, end);
      trail.addColorStop(0, `${colour(view.placed.piece)}00`);
      trail.addColorStop(1, colour(view.placed.piece));
      pen.fillStyle = trail;
      pen.globalAlpha = 0.4 * (1 - age);
      pen.fillRect(x, 0, 1, end);
    }
  }

  const closed = Math.max(0, 2 * age - 1);
  view.rows.forEach((row, y) => {
    const isFull = view.full.includes(y);
    const sunk = closed * view.full.filter((full) => full < y).length;
    const alpha = isFull ? 1 - age : view.isOver ? 0.4 : 1;
    [...row].forEach((letter, x) => {
      if (letter !== ".") block(pen, x, top(y) + sunk, colour(letter), alpha);
    });
  });

  if (view.landing) ghost(pen, flipped(view.landing), colour(view.landing.piece), 0.06);
  if (view.falling) {
    for (const [x, y] of flipped(view.falling)) block(pen, x, y, colour(view.falling.piece));
  }

  ghosts.forEach((shape, nth) => {
    ghost(pen, flipped(shape), colour(`choice-${nth}`), 0.05 + 0.09 * nth);
  });
  const labelled = new Set<string>();
  ghosts.forEach((shape, nth) => {
    // A number goes where the fewest other ghosts are.
    const crowd = (cell: number[]) =>
      ghosts.filter((one) => flipped(one).some((its) => `${its}` === `${cell}`)).length;
    const free = flipped(shape).filter((cell) => !labelled.has(`${cell}`));
    const [cell] = free.sort((a, b) => crowd(a) - crowd(b));
    if (!cell) return;
    labelled.add(`${cell}`);
    pen.save();
    pen.translate(cell[0] + 0.5, cell[1] + 0.5);
    pen.scale(1 / 20, 1 / 20);
    pen.font = "700 12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = colour(`choice-${nth}`);
    pen.fillText(String(nth + 1), 0, 4.3);
    pen.restore();
  });
}

/** Draws pieces below each other, as a preview shows them. */
export function paintPieces(canvas: HTMLCanvasElement, shapes: Shape[]): void {
  const pen = begin(canvas, 4, Math.max(1, shapes.length) * 2.5 - 0.5);
  shapes.forEach((shape, nth) => {
    const left = Math.min(...shape.cells.map((cell) => cell[0]));
    for (const [x, y] of shape.cells) block(pen, x - left, nth * 2.5 + 1 - y, colour(shape.piece));
  });
}
