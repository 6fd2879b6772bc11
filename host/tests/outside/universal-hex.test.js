// The file for a micro:bit, read by the library of the Micro:bit Educational Foundation.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as makers from "@microbit/microbit-universal-hex";
import { directory, lanefall, root } from "./support.js";

const BOARDS = [
  { id: makers.microbitBoardId.V1, name: "microbit", agents: 0x1a000 },
  { id: makers.microbitBoardId.V2, name: "microbit2", agents: 0x20000 },
];

/** The flash that a plain Intel HEX file fills, up to its last byte. */
function flashOf(hex) {
  const flash = Buffer.alloc(512 << 10, 0xff);
  let [base, end] = [0, 0];
  for (const line of hex.trim().split("\n")) {
    const record = Buffer.from(line.slice(1), "hex");
    const [address, kind, data] = [record.readUInt16BE(1), record[3], record.subarray(4, -1)];
    assert.equal(record.reduce((sum, byte) => sum + byte) % 256, 0, line);
    if (kind === 4) base = data.readUInt16BE() << 16;
    if (kind === 0) end = base + address + data.copy(flash, base + address);
  }
  return flash.subarray(0, end);
}

/** The load address and bytes of each segment of a 32-bit ELF file. */
function segmentsOf(elf) {
  const headers = Array.from({ length: elf.readUInt16LE(44) }, (_, i) => {
    const header = elf.subarray(elf.readUInt32LE(28) + 32 * i);
    return [0, 4, 12, 16].map((field) => header.readUInt32LE(field));
  });
  return headers
    .filter(([kind, , , size]) => kind === 1 && size > 0)
    .map(([, offset, address, size]) => [address, elf.subarray(offset, offset + size)]);
}

test("it splits into each board's firmware and the agent", () => {
  // The larger agent runs past a multiple of 64 KiB, where the file needs a new upper address.
  for (const agent of ["bcts", "dqn", "mini10"]) {
    lanefall(`flash ${agent} --board microbit --out agent.hex`);
    lanefall(`export ${agent} --out agent.bin`);
    const file = readFileSync(join(directory, "agent.hex"), "utf8");
    assert(makers.isUniversalHex(file));
    const parts = makers.separateUniversalHex(file);
    assert.deepEqual(
      parts.map((part) => part.boardId),
      BOARDS.map((board) => board.id),
    );
    for (const [i, { name, agents }] of BOARDS.entries()) {
      const flash = flashOf(parts[i].hex);
      assert(flash.subarray(agents).equals(readFileSync(join(directory, "agent.bin"))), name);
      const segments = segmentsOf(readFileSync(join(root, `host/prebuilt-firmware/${name}.elf`)));
      assert(segments.length > 0);
      for (const [address, bytes] of segments) {
        assert(flash.subarray(address, address + bytes.length).equals(bytes), name);
      }
    }
    // Both sections fill whole blocks of the drive.
    assert.equal(file.indexOf(":020000040000FA\n:0400000A9903") % 512, 0);
    assert.equal(file.indexOf(":00000001FF") % 512, 0);

    // The plain file for a v2 alone fills the same flash as that board's section.
    lanefall(`flash ${agent} --board microbit2 --out plain.hex`);
    const plain = readFileSync(join(directory, "plain.hex"), "utf8");
    assert(!makers.isUniversalHex(plain));
    assert(flashOf(plain).equals(flashOf(parts[1].hex)));
  }
});
