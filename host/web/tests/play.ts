import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click,
  described,
  figure,
  jsonLines,
  lastMove,
  open,
  visit,
  waitForPieces,
  waitForText,
} from "./support.js";

test(
  "by keyboard alone, both get the same pieces, and the better player wins",
  visit(async (page) => {
    const moves = jsonLines("play dt20 --seed 9 --max-pieces 60");
    await open(page, "#watch?seed=9");
    const tabTo = async (selector: string) => {
      for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
        assert.ok(presses < 20, `Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await tabTo('a[href="#play"]');
    await page.locator("#play").waitFor();
    await tabTo("#begin");

    for (let presses = 0; presses < 9; presses++) await page.keyboard.press("ArrowLeft");
    let pieces = 0;
    for (await page.keyboard.press("Space"); (await figure(page, "yours", "Pieces")) > pieces; ) {
      const [move, yours] = [moves[pieces++], await lastMove(page, "yours")];
      assert.match(
        yours ?? "",
        new RegExp(`after ${move.piece} at ${pieces === 1 ? "0," : "[345],"}`),
      );
      await waitForPieces(page, "theirs", pieces);
      assert.equal(await lastMove(page, "theirs"), described(move));
      await page.keyboard.press("Space");
    }
    const lines = moves.slice(0, pieces).reduce((sum, move) => sum + move.lines, 0);
    await waitForText(
      page,
      "#standing",
      new RegExp(`^After ${pieces} pieces, dt20 wins by ${lines} lines?\\.$`),
    );
  }),
);

test(
  "by touch, on a phone, a piece is held, turned and dropped",
  visit(
    async (page) => {
      await open(page, "#play?agent=dt20&rules=guideline&seed=1");
      const shown = (nth: number) =>
        page.locator("#yours .side canvas").nth(nth).getAttribute("aria-label");
      await page.tap("#begin");
      await page.locator("#yours .side canvas[aria-label=none]:visible").waitFor();
      const [first, second] = [await shown(0), (await shown(1))?.[0]];
      for (const name of ["hold", "cw", ...Array(6).fill("right"), "drop"])
        await page.tap(`#pad [value=${name}]`);
      await waitForPieces(page, "theirs", 1);
      // The piece is upright against the right wall.
      assert.notEqual(second, "O");
      assert.match(
        (await lastMove(page, "yours")) ?? "",
        new RegExp(`after ${second} at (?=.*9,)(?=.*,2)`),
      );
      await page.locator(`#yours .side canvas[aria-label="${first}"]:visible`).waitFor();
    },
    { hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } },
  ),
);

test(
  "under the rules of the NES a piece falls by itself, unless the game is paused",
  visit(async (page) => {
    await page.clock.install();
    await open(page, "#play?agent=dt20&rules=nes&level=18");
    await page.clock.pauseAt(Date.now() + 3_600_000);
    await page.locator("#begin").press("Enter");
    // Three quick taps all count, though the console takes only 12 a second.
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("p");
    await page.clock.runFor(2000);
    assert.equal(await figure(page, "yours", "Pieces"), 0);
    await page.keyboard.press("p");
    // At this level a row takes three frames, so a piece falls for about a second.
    await page.clock.runFor(1300);
    assert.equal(await figure(page, "yours", "Pieces"), 1);
    assert.match((await lastMove(page, "yours")) ?? "", /at [01],/);
    await page.clock.resume();
    await click(page, "Pause");
    await waitForText(page, "#yours .banner", /Paused/);
  }),
);
