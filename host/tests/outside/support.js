// Runs the debug build of the command, in a directory of its own.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const program = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/lanefall");
export const directory = mkdtempSync(join(tmpdir(), "lanefall-"));
process.on("exit", () => rmSync(directory, { recursive: true }));

export function lanefall(line, input = "") {
  return execFileSync(program, line.split(" "), {
    cwd: directory,
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 26,
  });
}

export function jsonLines(text) {
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
