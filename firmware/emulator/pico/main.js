// Runs a Pico for `lanefall-emulator`. Standard input and output are the board's serial port.

import { openSync, writeFileSync, writeSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setImmediate, setTimeout } from "node:timers/promises";
import { loadFlash } from "./flash.js";
import { Pico } from "./pico.js";
import { Ssd1306 } from "./ssd1306.js";

/**
 * @type {{
 *   elf: string, socket: string, usb: boolean,
 *   uf2: string | null, display: string | null, profile: string | null,
 * }}
 */
const options = JSON.parse(process.argv[2] ?? "");

/** How much of the board's time passes between looks at the outside world. */
const SLICE_MILLISECONDS = 2;

process.on("uncaughtException", (error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});

const pictures = options.display === null ? null : openSync(options.display, "w");

function powerUp() {
  const board = new Pico(loadFlash(options.elf, options.uf2), options.usb);
  if (pictures !== null) {
    board.attach(new Ssd1306((picture) => writeSync(pictures, `${picture}\n`)));
  }
  if (options.profile !== null) board.profile = new Map();
  return board;
}

let pico = powerUp();

// The part of QEMU's machine protocol that `lanefall-emulator` uses.
const control = connect(options.socket).on("close", () => process.exit());
createInterface(control).on("line", (line) => {
  /** @type {{execute: string, arguments: {val: number, size: number, filename: string}}} */
  const order = JSON.parse(line);
  if (order.execute === "quit") {
    quit();
  } else if (order.execute === "system_reset") {
    pico = powerUp();
  } else if (order.execute === "memsave") {
    const { val, size, filename } = order.arguments;
    writeFileSync(filename, pico.read(val, size));
  }
  control.write('{"return": {}}\n');
});

function quit() {
  if (options.profile !== null && pico.profile !== null) {
    const rows = [...pico.profile].map(([at, cycles]) => `0x${at.toString(16)} ${cycles}\n`);
    writeFileSync(options.profile, rows.join(""));
  }
  process.exit();
}

process.stdin.on("data", (/** @type {Buffer} */ bytes) => pico.receive(bytes));

for (;;) {
  const start = performance.now();
  const output = pico.run(SLICE_MILLISECONDS * 1e6);
  if (output.length > 0) writeSync(1, output);
  // Never faster than a real board, so that an idle one costs little.
  const ahead = SLICE_MILLISECONDS - (performance.now() - start);
  await (ahead > 0 ? setTimeout(ahead) : setImmediate());
}
