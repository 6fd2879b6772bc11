// Execute-in-place (XIP): how the processor reads flash. The emulators treat flash as plain memory.
// This adds the controller that talks to the flash chip, and the cache in front of it.

import { RP2040 } from "rp2040js";
import { blockKey, FLASH_START } from "./chips.js";
import { Registers } from "./registers.js";

/** @typedef {import("./flash-chip.js").FlashChip} FlashChip */

/** Both chips have 16 KiB, in two ways, with lines of 8 bytes. */
const CACHE_SETS = 1024;
const LINE_BITS = 64;

/** The RP2040's controller, a Synopsys SSI. Its chip select can be forced from the IO_QSPI block. */
class Ssi extends Registers {
  static CTRLR0 = 0x00;
  static SSIENR = 0x08;
  static BAUDR = 0x14;
  static RXFLR = 0x24;
  static SR = 0x28;
  static DR0 = 0x60;
  static SPI_CTRLR0 = 0xf4;

  /** @type {number[]} */
  #received = [];
  #isSelectForced = false;

  /**
   * @param {import("./chips.js").Chip} chip
   * @param {FlashChip} flash
   */
  constructor(chip, flash) {
    super(chip);
    this.flash = flash;
  }

  /** @param {number} override The pin's OUTOVER field: 2 forces it low, and 3 high. */
  overrideSelect(override) {
    this.#isSelectForced = override >= 2;
    if (override !== 2) this.flash.deselect();
  }

  get isMapped() {
    const isInReadMode = ((super.readUint32(Ssi.CTRLR0) >>> 8) & 3) === 3;
    return super.readUint32(Ssi.SSIENR) === 1 && isInReadMode && !this.#isSelectForced;
  }

  get missCycles() {
    const format = super.readUint32(Ssi.SPI_CTRLR0);
    const wires = 1 << ((super.readUint32(Ssi.CTRLR0) >>> 21) & 3);
    const command = [0, 4, 8, 16][(format >>> 8) & 3];
    const [address, wait] = [4 * ((format >>> 2) & 15), (format >>> 11) & 31];
    return super.readUint32(Ssi.BAUDR) * (command + (address + LINE_BITS) / wires + wait);
  }

  /** @param {number} offset */
  readUint32(offset) {
    if (offset === Ssi.DR0) return this.#received.shift() ?? 0;
    if (offset === Ssi.RXFLR) return this.#received.length;
    if (offset !== Ssi.SR) return super.readUint32(offset);
    // Left to itself, the controller ends a transfer when it has nothing more to send.
    if (!this.#isSelectForced) this.flash.deselect();
    return this.#received.length > 0 ? 0b1110 : 0b0110;
  }

  /**
   * @param {number} offset
   * @param {number} value
   */
  writeUint32(offset, value) {
    if (offset === Ssi.SSIENR) this.#received = [];
    if (offset === Ssi.DR0) this.#received.push(this.flash.exchange(value & 0xff));
    else super.writeUint32(offset, value);
  }
}

/** The RP2350's controller, the QMI. Commands go through its direct mode. */
class Qmi extends Registers {
  static DIRECT_CSR = 0x00;
  static DIRECT_TX = 0x04;
  static DIRECT_RX = 0x08;
  static M0_TIMING = 0x0c;
  static M0_RFMT = 0x10;

  static ENABLE = 1 << 0;
  static SELECT = 1 << 2;
  static TX_EMPTY = 1 << 11;
  static RX_EMPTY = 1 << 16;

  /** @type {number[]} */
  #toSend = [];
  /** @type {number[]} */
  #received = [];

  /**
   * @param {import("./chips.js").Chip} chip
   * @param {FlashChip} flash
   */
  constructor(chip, flash) {
    // The address translation starts as the identity, in four windows of 4 MiB for each chip select.
    const windows = Array.from({ length: 8 }, (_, i) => [
      0x34 + 4 * i,
      0x4000000 | ((i & 3) << 10),
    ]);
    super(chip, { ...Object.fromEntries(windows), [Qmi.M0_TIMING]: 4, [Qmi.M0_RFMT]: 0x1000 });
    this.flash = flash;
  }

  get isMapped() {
    return (super.readUint32(Qmi.DIRECT_CSR) & Qmi.ENABLE) === 0;
  }

  get missCycles() {
    const format = super.readUint32(Qmi.M0_RFMT);
    // The prefix, address, suffix, dummy bits and data, each on its own number of wires.
    const bits = [8 * ((format >>> 12) & 1), 24, 4 * ((format >>> 14) & 3), 4 * (format >>> 16)];
    const clocks = [...bits, LINE_BITS].map((count, i) => count >> ((format >>> (2 * i)) & 3));
    return (super.readUint32(Qmi.M0_TIMING) & 0xff) * clocks.reduce((sum, count) => sum + count);
  }

  /** @param {number} offset */
  readUint32(offset) {
    if (offset === Qmi.DIRECT_RX) return this.#received.shift() ?? 0;
    if (offset !== Qmi.DIRECT_CSR) return super.readUint32(offset);
    const settings = super.readUint32(offset) & ~(Qmi.TX_EMPTY | Qmi.RX_EMPTY);
    return settings | Qmi.TX_EMPTY | (this.#received.length === 0 ? Qmi.RX_EMPTY : 0);
  }

  /**
   * @param {number} offset
   * @param {number} value
   */
  writeUint32(offset, value) {
    if (offset === Qmi.DIRECT_TX) this.#toSend.push(value);
    else super.writeUint32(offset, value);
    const isSelected = (super.readUint32(Qmi.DIRECT_CSR) & Qmi.SELECT) !== 0;
    for (const word of this.isMapped ? [] : this.#toSend.splice(0)) {
      const [isWide, isDiscarded] = [word & (1 << 18), word & (1 << 20)];
      const bytes = isWide ? [word & 0xff, (word >>> 8) & 0xff] : [word & 0xff];
      const [low, high = 0] = bytes.map((byte) => (isSelected ? this.flash.exchange(byte) : 0));
      if (!isDiscarded) this.#received.push(low | (high << 8));
    }
    if (!isSelected) this.flash.deselect();
  }
}

export class Xip {
  /** The cycles that the processor has waited for flash. Whoever counts cycles takes them away. */
  stalls = 0;

  /** The two lines of each set, the more recently used first. */
  #tags = new Int32Array(2 * CACHE_SETS).fill(-1);
  /** The flash's version when the cache was last flushed. */
  #flushedVersion;
  #flash;
  #controller;

  /**
   * @param {import("./chips.js").Chip} chip
   * @param {FlashChip} flash
   */
  constructor(chip, flash) {
    this.#flash = flash;
    this.#flushedVersion = flash.version;
    chip.flash.set(flash.bytes);
    flash.mapped = chip.flash;
    this.#controller = chip instanceof RP2040 ? this.#addSsi(chip) : this.#addQmi(chip);

    for (const name of /** @type {const} */ (["readUint8", "readUint16", "readUint32"])) {
      const read = chip[name].bind(chip);
      chip[name] = (address) => {
        if (address >>> 24 !== FLASH_START >>> 24) return read(address);
        this.#read(address);
        // The flash chip ignores the address bits that it does not need.
        return read(FLASH_START + (address % flash.bytes.length));
      };
    }
  }

  /** @param {import("./chips.js").Chip} chip */
  #addSsi(chip) {
    const ssi = new Ssi(chip, this.#flash);
    const [pins, cache] = [new Registers(chip), new Registers(chip)];
    pins.writeUint32 = (offset, value) => {
      pins.values[offset] = value;
      if (offset === 0x0c) ssi.overrideSelect((value >>> 8) & 3);
    };
    cache.writeUint32 = (offset) => {
      if (offset === 0x04) this.#flush();
    };
    chip.peripherals[blockKey(0x14000000)] = cache;
    chip.peripherals[blockKey(0x18000000)] = ssi;
    chip.peripherals[blockKey(0x40018000)] = pins;
    return ssi;
  }

  /** @param {import("./chips.js").Chip} chip */
  #addQmi(chip) {
    const qmi = new Qmi(chip, this.#flash);
    chip.peripherals[blockKey(0x40030000)] = new Registers(chip);
    chip.peripherals[blockKey(0x400d0000)] = qmi;
    // The boot ROM flushes the cache by writing to each line's place in the maintenance window.
    const write = chip.writeUint8.bind(chip);
    chip.writeUint8 = (address, value) => {
      if (address >>> 26 !== 0x18000000 >>> 26) write(address, value);
      else if ((address & 0x3fff) === 0) this.#flush();
    };
    return qmi;
  }

  #flush() {
    this.#tags.fill(-1);
    this.#flushedVersion = this.#flash.version;
  }

  /** @param {number} address */
  #read(address) {
    if (this.#flushedVersion !== this.#flash.version) {
      throw new Error("the firmware read flash after changing it, without flushing the cache");
    }
    if (!this.#controller.isMapped || this.#flash.isBusy) {
      throw new Error(`the firmware read 0x${address.toString(16)} while flash was not mapped`);
    }
    const [tags, line] = [this.#tags, address >>> 3];
    const set = 2 * (line % CACHE_SETS);
    if (tags[set] === line) return;
    if (tags[set + 1] !== line) this.stalls += this.#controller.missCycles;
    tags[set + 1] = tags[set];
    tags[set] = line;
  }
}
