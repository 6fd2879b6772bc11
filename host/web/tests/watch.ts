import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import {
  click,
  described,
  directory,
  download,
  figure,
  fill,
  goTo,
  jsonLines,
  lastMove,
  number,
  open,
  pick,
  visit,
  waitForPieces,
  waitForText,
} from "./support.js";

/** Restarts the paused game, and steps through the moves of `lanefall play`. */
async function assertPlays(page: Page, command: string, count: number): Promise<void> {
  await click(page, "Restart");
  await waitForPieces(page, "watched", 0);
  await page.focus("#step");
  const moves = jsonLines(`play ${command} --max-pieces ${count}`);
  assert.equal(moves.length, count, command);
  for (const [nth, move] of moves.entries()) {
    await page.keyboard.press("Enter");
    await waitForPieces(page, "watched", nth + 1);
    assert.equal(await lastMove(page, "watched"), described(move), command);
  }
}

test(
  "every built-in agent makes the moves of `lanefall play`",
  visit(async (page) => {
    await open(page);
    await waitForText(page, "#watched [data-figure=Pieces]", /[1-9]/);
    await click(page, "Pause");
    const names = jsonLines("agents")
      .flat()
      .map((agent) => agent.name);
    assert.deepEqual(await page.locator("[name=agent] option").allTextContents(), names);
    for (const name of names) {
      await pick(page, name);
      await assertPlays(page, name, 4);
      await page.locator("#why").waitFor();
    }
  }),
);

test(
  "a game at full speed is that of the command, under each rule set",
  visit(async (page) => {
    await open(page);
    await click(page, "Pause");
    await page.press("#pace", "End");
    await pick(page, "dt10");
    for (const flags of [
      "--rules classic --height 12 --seed 18446744073709551615",
      "--rules marathon --seed 1",
      "--rules nes --level 9 --tap-hz 15 --seed 2",
      "--rules guideline --seed 3",
    ]) {
      await fill(page, "setup", flags);
      await assertPlays(page, `dt10 ${flags}`, 8);
      await click(page, "Play");
      await waitForText(page, "#watched [data-figure=Pieces]", /\d{3}/);
      await click(page, "Pause");
      await waitForText(page, "#why-hint", /^(The best|No placement)/);
      const pieces = await figure(page, "watched", "Pieces");
      const [game] = jsonLines(`eval dt10 ${flags} --games 1 --max-pieces ${pieces}`);
      const shown = ["Pieces", "Lines", "Score"].map((name) => figure(page, "watched", name));
      const score = flags.includes("classic") ? 0 : game.best_score;
      assert.deepEqual(await Promise.all(shown), [game.pieces, game.lines, score], flags);
    }

    await fill(page, "setup", "--rules classic --height 6");
    await click(page, "Play");
    await waitForText(page, "#watched .banner", /Game over/);
    const lost = jsonLines("play dt10 --height 6 --seed 3");
    assert.equal(await figure(page, "watched", "Pieces"), lost.length);
  }),
);

test(
  "a pause shows the best placements, and their features add up",
  visit(async (page) => {
    await open(page, "#watch?agent=dellacherie&seed=4");
    await click(page, "Pause");
    await assertPlays(page, "dellacherie --seed 4", 6);
    // Stepping is asynchronous, and this asks for the table once more, after it.
    await goTo(page, "Take home");
    await goTo(page, "Watch");
    await page.locator("#why").waitFor();
    const table = await page
      .locator("#why tr")
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.children].slice(1).map((cell) => cell.lastChild?.textContent ?? ""),
        ),
      );
    const [values, ...gains] = table.map((row) => row.map(number));
    assert.deepEqual([values.length, gains.length], [3, 6]);
    assert.ok(
      values[0] >= values[1] && values[1] >= values[2] && values[0] > values[2],
      `${values}`,
    );
    // Each column's gains add up to its value, less the value of the average placement.
    const averages = values.map((value, nth) =>
      gains.reduce((left, row) => left - row[nth], value),
    );
    assert.ok(Math.max(...averages) - Math.min(...averages) < 0.3, `${averages}`);
  }),
);

test(
  "a slider changes the play to that of the changed agent",
  visit(async (page) => {
    await open(page, "#watch?agent=dellacherie");
    await click(page, "Pause");
    await page.getByRole("slider", { name: "holes" }).press("End");
    await goTo(page, "Take home");
    const file = await download(page, "#save-agent");
    assert.match(file.toString(), /^holes = 6\.0$/m);
    writeFileSync(join(directory, "edited.toml"), file);
    const [edited, plain] = ["edited.toml", "dellacherie"].map((one) =>
      jsonLines(`play ${one} --max-pieces 8`),
    );
    assert.notDeepEqual(edited, plain);
    await goTo(page, "Watch");
    await assertPlays(page, "edited.toml", 8);
    await click(page, "Reset");
    await assertPlays(page, "dellacherie", 8);

    // A game in progress takes the new weight too, and is soon lost with it.
    await page.press("#pace", "End");
    await click(page, "Play");
    await page.getByRole("slider", { name: "column transitions" }).press("End");
    await waitForText(page, "#watched .banner", /Game over/);
  }),
);
