// Decodes the I2C traffic of a 128 by 64 SSD1306 into pictures. It models horizontal addressing,
// and refuses data in any other mode.

const ADDRESS = 0x3c;
const WIDTH = 128;
const PAGES = 8;

/** The commands that take arguments, and how many. */
const ARGUMENTS = new Map([
  ...[0x20, 0x81, 0x8d, 0xa8, 0xad, 0xd3, 0xd5, 0xd9, 0xda, 0xdb].map(
    (command) => /** @type {const} */ ([command, 1]),
  ),
  [0x21, 2],
  [0x22, 2],
]);

export class Ssd1306 {
  /** A byte is eight pixels of a column, with the top one in its lowest bit. */
  #memory = new Uint8Array(WIDTH * PAGES);
  #columns = { first: 0, last: WIDTH - 1, at: 0 };
  #pages = { first: 0, last: PAGES - 1, at: 0 };
  #state = { on: false, pumped: false, horizontal: false, mirrored: true, flipped: true };
  /** @type {"control" | "commands" | "data"} */
  #expecting = "control";
  /** @type {number[]} */
  #command = [];
  #show;

  /** @param {(picture: string) => void} show Called whenever the address window has been filled. */
  constructor(show) {
    this.#show = show;
  }

  /**
   * Begins a transfer, and tells whether the display acknowledges it.
   * @param {number} address
   */
  connect(address) {
    this.#expecting = "control";
    return address === ADDRESS;
  }

  /** @param {number} byte */
  write(byte) {
    if (this.#expecting === "control") {
      this.#expecting = byte & 0x40 ? "data" : "commands";
    } else if (this.#expecting === "data") {
      this.#store(byte);
    } else if (this.#command.push(byte) > (ARGUMENTS.get(this.#command[0]) ?? 0)) {
      this.#obey(this.#command.splice(0));
    }
  }

  /** @param {number[]} command */
  #obey([code, first, last]) {
    const isOdd = (code & 1) === 1;
    if (code === 0x20) this.#state.horizontal = first === 0;
    if (code === 0x21) this.#columns = { first, last, at: first };
    if (code === 0x22) this.#pages = { first, last, at: first };
    if (code === 0x8d) this.#state.pumped = (first & 4) !== 0;
    if (code === 0xae || code === 0xaf) this.#state.on = isOdd;
    // The usual modules are upright with both the columns and the rows remapped.
    if (code === 0xa0 || code === 0xa1) this.#state.mirrored = !isOdd;
    if (code === 0xc0 || code === 0xc8) this.#state.flipped = code === 0xc0;
  }

  /** @param {number} byte */
  #store(byte) {
    if (!this.#state.horizontal) throw new Error("the display is not in horizontal mode");
    this.#memory[this.#pages.at * WIDTH + this.#columns.at] = byte;
    for (const counter of [this.#columns, this.#pages]) {
      if (counter.at++ < counter.last) return;
      counter.at = counter.first;
    }
    this.#show(this.#picture());
  }

  /** Two rows of pixels to a line of text. */
  #picture() {
    let text = "";
    for (let y = 0; y < PAGES * 8; y += 2) {
      for (let x = 0; x < WIDTH; x++) text += " ▀▄█"[this.#pixel(x, y) + 2 * this.#pixel(x, y + 1)];
      text += "\n";
    }
    return text;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pixel(x, y) {
    const { on, pumped, mirrored, flipped } = this.#state;
    const [column, row] = [mirrored ? WIDTH - 1 - x : x, flipped ? PAGES * 8 - 1 - y : y];
    return on && pumped ? (this.#memory[(row >> 3) * WIDTH + column] >> (row & 7)) & 1 : 0;
  }
}
