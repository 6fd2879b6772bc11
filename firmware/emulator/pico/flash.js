// Does the boot ROM's job of filling the flash, since rp2040js comes without one.

import { readFileSync } from "node:fs";
import { blockSize, decodeBlock, familyID, UF2Flags } from "uf2";

export const FLASH_START = 0x10000000;
const FLASH_SIZE = 2 << 20;

/** @typedef {{address: number, bytes: Uint8Array}} Run */

/**
 * The flash of a Pico that has had the UF2 file dropped on it. The firmware comes from the ELF
 * file only if the UF2 brings none.
 * @param {string} elf
 * @param {string | null} uf2
 */
export function loadFlash(elf, uf2) {
  const dropped = uf2 === null ? [] : readUf2(uf2);
  const firmware = dropped.some((run) => run.address === FLASH_START) ? [] : readElf(elf);
  const flash = new Uint8Array(FLASH_SIZE).fill(0xff);
  for (const { address, bytes } of [...firmware, ...dropped]) {
    flash.set(bytes, address - FLASH_START);
  }
  return flash;
}

/**
 * Refuses what the boot ROM would ignore, or wait for ever to see the end of.
 * @param {string} path
 * @returns {Run[]}
 */
function readUf2(path) {
  const file = readFileSync(path);
  const count = file.length / blockSize;
  if (count === 0 || !Number.isInteger(count)) throw new Error(`${path} is not a UF2 file`);
  return Array.from({ length: count }, (_, index) => {
    const block = decodeBlock(
      new Uint8Array(file.subarray(index * blockSize, (index + 1) * blockSize)),
    );
    const { flashAddress: address, payload: bytes } = block;
    const isForPico =
      block.flags === UF2Flags.familyIDPresent &&
      block.boardFamily === familyID("Raspberry Pi RP2040");
    const isInFlash = address >= FLASH_START && address < FLASH_START + FLASH_SIZE;
    const isPage = bytes.length === 256 && address % 256 === 0;
    const isCounted = block.blockNumber === index && block.totalBlocks === count;
    if (!(isForPico && isInFlash && isPage && isCounted)) {
      throw new Error(`a Pico would not take block ${index} of ${path}`);
    }
    return { address, bytes };
  });
}

/**
 * The loadable segments of a 32-bit, little-endian ELF file.
 * @param {string} path
 * @returns {Run[]}
 */
function readElf(path) {
  const file = readFileSync(path);
  const [table, size, count] = [
    file.readUInt32LE(28),
    file.readUInt16LE(42),
    file.readUInt16LE(44),
  ];
  const runs = [];
  for (let entry = table; entry < table + count * size; entry += size) {
    const isLoaded = file.readUInt32LE(entry) === 1;
    const [offset, length] = [file.readUInt32LE(entry + 4), file.readUInt32LE(entry + 16)];
    if (isLoaded && length > 0) {
      runs.push({
        address: file.readUInt32LE(entry + 12),
        bytes: file.subarray(offset, offset + length),
      });
    }
  }
  return runs;
}
