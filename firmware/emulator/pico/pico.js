// A Pico: rp2040js's RP2040, with wires on its serial port and its I2C bus.

import { Simulator, USBCDC } from "rp2040js";
import { FLASH_START } from "./flash.js";

/** Just past the second-stage boot loader, which is skipped. */
const VECTOR_TABLE = FLASH_START + 0x100;

/** At 125 MHz. */
const CYCLE_NANOS = 8;

/** Ten bits at 115,200 baud. */
const BYTE_NANOS = 86_806;

export class Pico {
  /**
   * If set, it gathers the cycles spent at each address.
   * @type {Map<number, number> | null}
   */
  profile = null;

  #simulator = new Simulator();
  /** @type {number[]} */
  #input = [];
  /** @type {number[]} */
  #output = [];
  #nextByte;

  /**
   * @param {Uint8Array} flash
   * @param {boolean} usb Whether the serial port is USB rather than UART0.
   */
  constructor(flash, usb) {
    const { rp2040: chip, clock } = this.#simulator;
    const fail = (/** @type {string} */ part, /** @type {string} */ message) => {
      throw new Error(`${part}: ${message}`);
    };
    // It warns of every register that it does not model, of which the clocks have many.
    chip.logger = { debug() {}, info() {}, warn() {}, error: fail };
    chip.flash.set(flash);
    chip.core.VTOR = VECTOR_TABLE;
    chip.core.SP = chip.readUint32(VECTOR_TABLE);
    chip.core.PC = chip.readUint32(VECTOR_TABLE + 4) & ~1;

    const send = usb ? this.#connectUsb() : this.#connectUart();
    this.#nextByte = clock.createAlarm(() => {
      const byte = this.#input.shift();
      if (byte !== undefined) send(byte);
      if (this.#input.length > 0) this.#nextByte.schedule(BYTE_NANOS);
    });
  }

  /** @returns {(byte: number) => void} */
  #connectUart() {
    const [uart] = this.#simulator.rp2040.uart;
    uart.onByte = (byte) => this.#output.push(byte);
    return (byte) => uart.feedByte(byte);
  }

  /** @returns {(byte: number) => void} */
  #connectUsb() {
    const { usbCtrl: usb } = this.#simulator.rp2040;
    const serial = new USBCDC(usb);
    // `rp2040-hal` readies its endpoints at the bus reset. `USBCDC` does not know their numbers
    // that early, and would never send to them, so it is told again once it does.
    const { onEndpointRead } = usb;
    /** @type {Map<number, number>} */
    const early = new Map();
    usb.onEndpointRead = (endpoint, size) => early.set(endpoint, size);
    serial.onDeviceConnected = () => {
      usb.onEndpointRead = onEndpointRead;
      for (const [endpoint, size] of early) onEndpointRead?.(endpoint, size);
    };
    serial.onSerialData = (bytes) => this.#output.push(...bytes);
    return (byte) => serial.sendSerialByte(byte);
  }

  /**
   * Puts a display on I2C0. Without one, no address is acknowledged.
   * @param {import("./ssd1306.js").Ssd1306} display
   */
  attach(display) {
    const [bus] = this.#simulator.rp2040.i2c;
    bus.onConnect = (address) => bus.completeConnect(display.connect(address));
    bus.onWriteByte = (byte) => {
      display.write(byte);
      bus.completeWrite(true);
    };
  }

  /**
   * Queues bytes for the serial port. They arrive at the pace of a UART.
   * @param {Uint8Array} bytes
   */
  receive(bytes) {
    if (this.#input.length === 0) this.#nextByte.schedule(BYTE_NANOS);
    for (const byte of bytes) this.#input.push(byte);
  }

  /**
   * @param {number} address
   * @param {number} size
   */
  read(address, size) {
    return Uint8Array.from({ length: size }, (_, i) =>
      this.#simulator.rp2040.readUint8(address + i),
    );
  }

  /**
   * Lets time pass, and gives what the board has sent.
   * @param {number} nanos
   */
  run(nanos) {
    const { rp2040: chip, clock } = this.#simulator;
    const { core } = chip;
    const end = clock.nanos + nanos;
    while (clock.nanos < end) {
      // In rp2040js, SysTick alone among interrupts does not end a wait.
      if (core.pendingSystick) core.waiting = false;
      if (core.waiting) {
        clock.tick(Math.min(clock.nanosToNextAlarm || nanos, end - clock.nanos));
      } else {
        // rp2040js leaves the Thumb bit set when it enters a handler, which derails jump tables.
        core.PC &= ~1;
        const address = core.PC;
        const cycles = core.executeInstruction();
        this.profile?.set(address, (this.profile.get(address) ?? 0) + cycles);
        clock.tick(cycles * CYCLE_NANOS);
      }
    }
    return Uint8Array.from(this.#output.splice(0));
  }
}
