// A report, in a real browser.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { directory, lanefall } from "./support.js";

test("the replay plays, pauses and restarts, with no error and no request", async (t) => {
  const names = ["plain", "<img_src=x_onerror=alert(1)>"];
  for (const name of names) {
    lanefall(
      `train --from dt10 --generations 3 --population 8 --games 2 --max-pieces 600 --run-dir ${name} --out a.toml`,
    );
  }
  lanefall(`report ${names.join(" ")} --games 5 --out report.html`);

  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const address = pathToFileURL(join(directory, "report.html")).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() !== address && faults.push(request.url()));
  await page.clock.install();
  await page.goto(address);

  const state = async () => [
    await page.textContent("#status"),
    await page.$eval("#board", (board) => board.toDataURL()),
  ];
  const start = await state();
  await page.click("#play");
  await page.clock.runFor(3000);
  await page.click("#pause");
  const paused = await state();
  assert.match(paused[0], /^Piece \d\d/);
  assert.notEqual(paused[1], start[1]);
  await page.clock.runFor(3000);
  assert.deepEqual(await state(), paused);
  await page.click("#restart");
  assert.deepEqual(await state(), start);

  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.textContent("h1")).includes(names[1]));
  assert.deepEqual(faults, []);
});
