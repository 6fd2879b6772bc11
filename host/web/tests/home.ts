import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import {
  click,
  directory,
  download,
  fill,
  goTo,
  lanefall,
  open,
  pick,
  refusal,
  site,
  visit,
  waitForText,
  written,
} from "./support.js";

async function openFile(page: Page, name: string, contents: string | Buffer): Promise<void> {
  writeFileSync(join(directory, name), contents);
  await goTo(page, "Take home");
  await page.setInputFiles("#open", join(directory, name));
}

/** Waits for a message, and dismisses it. */
async function message(page: Page): Promise<string> {
  const text = await page.getByRole("alert").innerText();
  await click(page, "Dismiss");
  return text;
}

test(
  "the files for the boards are those of `lanefall flash`",
  visit(async (page) => {
    await open(page, "#home");
    for (const [agent, flags, board] of [
      ["champion", "--seed 0", "pico"],
      ["dt10", "--rules nes --level 19", "pico2"],
      ["mini10", "--height 10", "microbit"],
      ["conv-placements", "--seed 0", "microbit2"],
    ]) {
      await pick(page, agent);
      await fill(page, "setup", flags);
      await page.selectOption("#board", board);
      lanefall(
        `flash ${agent} --board ${board} --out board ${flags.replace("--seed 0", "")}`.trim(),
      );
      assert.ok((await download(page, "#save-board")).equals(written("board")), board);
      const file = await download(page, "#save-agent");
      assert.equal(file.toString().trim(), lanefall(`agents ${agent}`).trim());
    }
    await pick(page, "nes");
    await page.selectOption("#board", "microbit");
    await page.click("#save-board");
    assert.equal(await message(page), refusal("flash nes --board microbit --out board"));
  }),
);

test(
  "an agent of one's own opens, stays text, and travels in a link",
  visit(
    async (page) => {
      const markup = "<img src=x onerror=alert(1)>";
      const text = `name = "${markup}"\nnotes = "${markup} & #1"\n[weights]\nholes = -4\nlanding_height = -1\n`;
      await open(page);
      await openFile(page, "mine.toml", Buffer.from(`\ufeff${text}`, "utf16le"));
      await page.locator("#watch").waitFor();
      await fill(page, "setup", "--rules nes --level 5 --seed 77");
      await goTo(page, "Take home");
      await click(page, "Copy");
      await waitForText(page, "#copied", /Copied/);
      const link = await page.evaluate(() => navigator.clipboard.readText());

      await open(page, link.replace(site, ""));
      const fields = ["rules", "level", "seed"].map((name) =>
        page.inputValue(`#setup [name=${name}]`),
      );
      assert.deepEqual(await Promise.all(fields), ["nes", "5", "77"]);
      assert.ok((await page.textContent("#notes"))?.startsWith(`${markup} & #1.`));
      await goTo(page, "Play");
      await waitForText(page, "#rival", /^<img/);
      await goTo(page, "Take home");
      assert.equal((await download(page, "#save-agent")).toString(), text);
      assert.equal(await page.locator("main img").count(), 0);

      // An agent without a name is named after its file, in the board's image too.
      await openFile(page, "plain.toml", "[weights]\nholes = -1\n");
      await page.locator("#watch").waitFor();
      await goTo(page, "Take home");
      lanefall("flash plain.toml --board pico --out plain.uf2");
      assert.ok((await download(page, "#save-board")).equals(written("plain.uf2")));

      await openFile(page, "large.toml", lanefall("agents champion"));
      await waitForText(page, "#setup [name=agent]", /champion \(yours\)/);
      assert.match((await page.textContent("#link-hint")) ?? "", /too large for a link/);
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ),
);

test(
  "a link of format 1 opens the agent that had its name",
  visit(async (page) => {
    for (const [name, notes] of [
      ["nes-v2", /by rows per tap/],
      ["nes", /for each NES speed/],
      ["heuristic-v2", /29 weights/],
      ["heuristic", /23 weights/],
      ["guideline-v1", /as first released/],
    ] as const) {
      await open(page, `#watch?agent=${name}&seed=1`);
      await waitForText(page, "#notes", notes);
    }
  }),
);

test(
  "a bad file gets the command's message",
  visit(async (page) => {
    await open(page);
    lanefall("export dt20 --out image.bin");
    for (const contents of [
      "[weights]\nholes = = 4\n",
      "[weights]\nhoels = -4\n",
      "format = 99\n",
      "",
      written("image.bin"),
      "#".repeat(17 << 20),
    ]) {
      await openFile(page, "bad.toml", contents);
      assert.equal(await message(page), refusal("eval bad.toml"));
    }
    assert.equal(await page.inputValue("#setup [name=agent]"), "dt20");
  }),
);

test(
  "a bad link gets the command's message, and the page still works",
  visit(async (page) => {
    for (const [query, command] of [
      ["agent=dt21", "dt21"],
      ["rules=ness", "dt20 --rules ness"],
      ["seed=-1", "dt20 --seed=-1"],
      ["height=21", "dt20 --height 21"],
      ["level=3", "dt20 --level 3"],
      ["agent=neuro&rules=classic", "neuro --rules classic"],
    ]) {
      await open(page, `#watch?${query}`);
      // The page has no flags, so it names a setting without the dashes.
      const cause = await message(page);
      assert.ok(cause.length > 20 && refusal(`play ${command}`).includes(cause), cause);
    }
    await open(page, "#watch?sede=1");
    assert.match(await message(page), /`sede`/);
    await waitForText(page, "#watched [data-figure=Pieces]", /[1-9]/);
  }),
);
