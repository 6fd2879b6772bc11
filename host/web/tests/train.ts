import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import {
  click,
  download,
  fill,
  goTo,
  lanefall,
  number,
  openTraining,
  visit,
  waitForText,
  written,
} from "./support.js";

async function assertTrained(page: Page, flags: string): Promise<void> {
  await waitForText(page, "#generation", /^Finished/);
  await click(page, "Take it home");
  lanefall(`train ${flags} --out trained.toml`);
  const file = await download(page, "#save-agent");
  assert.equal(file.toString(), written("trained.toml").toString(), flags);
}

const SMALL = "--population 9 --generations 3 --games 2 --seed 5";

test(
  "each method writes the file of `lanefall train`, with any number of workers",
  visit(async (page) => {
    page.on("dialog", (dialog) => dialog.accept());
    await openTraining(page);
    const runs: [method: string, rules: string, workers: number][] = [
      ["ga", "--height 6", 1],
      ["ga", "--height 6", 3],
      ["cem", "--rules nes", 2],
      ["cmaes", "--height 5", 4],
      ["pso", "--height 6", 2],
      ["conv placements", "--height 6", 3],
      ["conv buttons", "", 1],
      ["neat placements", "--height 6", 2],
      ["neat buttons", "", 3],
      ["neuro", "", 2],
    ];
    const offered = page.locator("[name=method] option");
    const methods = await offered.evaluateAll((all) => all.map((one) => one.getAttribute("value")));
    assert.deepEqual(methods, [...new Set(runs.map((run) => run[0]))]);
    for (const [method, rules, workers] of runs) {
      await goTo(page, "Train");
      await page.selectOption("[name=method]", method);
      await fill(page, "training", `${rules} ${SMALL} --workers ${workers}`);
      await page.click("#start");
      await assertTrained(page, `${method.replace(" ", " --output ")} ${SMALL} ${rules}`.trim());
    }
  }),
);

test(
  "a run is stopped, outlasts a reload, and goes on with other workers",
  visit(async (page) => {
    const flags = "--height 6 --population 30 --generations 150 --games 4";
    const generation = async () =>
      number((await page.textContent("#generation"))?.split(" ")[1] ?? "");
    await openTraining(page);
    await fill(page, "training", `${flags} --workers 2`);
    // The test's own process may be slow, so the page presses Stop as soon as a generation shows.
    await page.evaluate(() => {
      const [status, stop] = ["generation", "stop"].map(
        (id) => document.getElementById(id) as HTMLElement,
      );
      const observer = new MutationObserver(() => {
        if (!status.textContent?.startsWith("Generation 3 ")) return;
        observer.disconnect();
        stop.click();
      });
      observer.observe(status, { childList: true });
    });
    await click(page, "Start training");
    await page.getByRole("button", { name: "Go on" }).waitFor();
    assert.equal(await generation(), 3);
    assert.equal(await page.locator("#chart .baseline").count(), 3);
    assert.equal(await page.locator("#chart polyline").count(), 2);
    assert.equal(await page.locator("#gallery canvas:visible").count(), 12);
    await waitForText(page, "#gallery", /[1-9]\d* lines/);

    await openTraining(page);
    assert.ok([3, 4].includes(await generation()));
    assert.equal(await page.inputValue("[name=population]"), "30");
    await fill(page, "training", "--workers 1");
    await click(page, "Go on");
    await waitForText(page, "#generation", /^(Generation \d\d|Finished)/);
    // This reload comes in the middle of the work.
    await openTraining(page);
    if (await page.isVisible("#stop")) await click(page, "Go on");
    await assertTrained(page, flags);

    await openTraining(page);
    await click(page, "Watch the best");
    assert.equal(await page.inputValue("#setup [name=height]"), "6");
    await waitForText(page, "#watched [data-figure=Pieces]", /[1-9]/);
  }),
);

test(
  "bad settings are refused",
  visit(async (page) => {
    await openTraining(page);
    await fill(page, "training", "--population 1001");
    await click(page, "Start training");
    await waitForText(page, "#message", /population must be from 2 to 1000 in a browser$/);
    await fill(page, "training", "--population 10 --method neuro --rules classic");
    await click(page, "Start training");
    await waitForText(page, "#message", /nes/);
    assert.ok(await page.isHidden("#stop"));
  }),
);
