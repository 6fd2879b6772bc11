// `watch`, in a real terminal.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { directory, jsonLines, lanefall, program, root } from "./support.js";

let servers = 0;

/** Runs a command in a tmux of its own. Afterwards the shell tells its status and the terminal's mode. */
function open(t, command) {
  const socket = join(directory, `tmux${servers++}`);
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], { encoding: "utf8" });
  const line = `${program} ${command}; echo "status $?"; stty -a; sleep 600`;
  tmux("new", "-d", "-x", "100", "-y", "30", "sh", "-c", line);
  t.after(() => tmux("kill-server"));
  const sees = async (pattern) => {
    // The limit is only there to end a test that has hung.
    for (let tries = 0; !pattern.test(tmux("capture-pane", "-p")); tries++) {
      assert.ok(tries < 1200, `${pattern} is not in\n${tmux("capture-pane", "-p")}`);
      await setTimeout(50);
    }
  };
  const isRestored = async (status) => {
    await sees(new RegExp(`status ${status}[\\s\\S]* icanon `));
    assert.equal(tmux("display", "-p", "#{alternate_on} #{cursor_flag}").trim(), "0 1");
  };
  return { tmux, sees, isRestored, press: (...keys) => tmux("send-keys", ...keys) };
}

const scoreAfter = (game) =>
  jsonLines(lanefall(`play ${game} --json`))
    .at(-1)
    .score.toLocaleString("en");

test("the keys work, and it plays the game that play does", async (t) => {
  const { tmux, sees, press, isRestored } = open(t, "watch nes --depth 1 --max-pieces 50");
  await sees(/Speed +5\/s/);
  press("-");
  await sees(/Speed +2\/s/);
  press("p", "Space", "s", "s", "s");
  await sees(/Pieces +3 [\s\S]*Seed +1 [\s\S]*paused/);
  press("p", "+", "+", "+", "+", "+");
  await sees(
    new RegExp(`Score +${scoreAfter("nes --depth 1 --max-pieces 50 --seed 1")} [\\s\\S]*capped`),
  );
  tmux("resize-window", "-x", "30", "-y", "10");
  await sees(/too small/);
  tmux("resize-window", "-x", "100", "-y", "30");
  press("q");
  await isRestored(0);
});

test("Ctrl-C and a signal restore the terminal, even in mid-search", async (t) => {
  for (const signal of [null, "-TERM"]) {
    const { tmux, sees, press, isRestored } = open(t, "watch dt20 --depth 6");
    await sees(/Score/);
    press("s");
    await sees(/paused/);
    if (signal === null) press("C-c");
    else execFileSync("pkill", [signal, "-P", tmux("display", "-p", "#{pane_pid}").trim()]);
    await isRestored(0);
  }
});

test("it shows a board's game, and says when the board has gone", async (t) => {
  const emulator = spawn(join(root, "firmware/emulate"), ["microbit"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  t.after(() => emulator.kill());
  const port = String(await once(emulator.stdout, "data")).trim();
  lanefall(`flash guideline --depth 1 --port ${port}`);
  await open(t, `watch dt20 --port ${port}`).sees(/another agent/);
  const { sees, press, isRestored } = open(t, `watch guideline --port ${port} --max-pieces 40`);
  await sees(/guideline on the microbit/);
  press("+", "+", "+");
  await sees(
    new RegExp(`Score +${scoreAfter("guideline --depth 1 --max-pieces 40")} [\\s\\S]*capped`),
  );
  emulator.kill();
  await once(emulator, "exit");
  press("Space");
  await sees(/lost the connection/);
  await isRestored(1);
});
