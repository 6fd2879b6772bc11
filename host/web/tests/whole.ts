import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { click, dist, goTo, number, open, site, visit, waitForText } from "./support.js";

test(
  "the benchmark gives a rate for each row",
  visit(async (page) => {
    await open(page, "#benchmark");
    await click(page, "Measure");
    await waitForText(page, "#headline", /^[\d.]+[KMB] evaluations a second$/);
    const rates = (await page.locator("#rates strong").allTextContents()).map(number);
    assert.ok(rates.length === 3 && rates.every((rate) => rate > 0), `${rates}`);
  }),
);

test(
  "the first view needs at most 600 KB compressed",
  visit(async (page, t) => {
    const paths = new Set<string>();
    page.context().on("request", (request) => paths.add(request.url().replace(site, "")));
    await open(page);
    await waitForText(page, "#watched [data-figure=Pieces]", /[1-9]/);
    const sizes = [...paths].map(
      (path) => gzipSync(readFileSync(join(dist, path || "index.html"))).length,
    );
    const total = sizes.reduce((sum, size) => sum + size);
    t.diagnostic(`${total} bytes with gzip, in ${paths.size} files`);
    assert.ok(paths.has("wasm/game_bg.wasm") && total <= 600_000, `${total} bytes`);
    assert.deepEqual(
      [...paths].filter((path) => /agents|firmware|arena/.test(path)),
      ["agents/dt20.toml"],
    );
  }),
);

test(
  "every part fits a narrow phone, and the colours follow the setting",
  visit(
    async (page) => {
      await open(page, "#watch?agent=guideline");
      for (const name of ["Watch", "Train", "Play", "Take home", "Benchmark"]) {
        await goTo(page, name);
        await page.locator("nav [aria-current]", { hasText: name }).waitFor();
        if (name === "Train") await page.locator("#chart text").first().waitFor();
        assert.ok(
          await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
          name,
        );
      }
      const red = () =>
        page.evaluate(
          () => getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)?.[0],
        );
      assert.ok(Number(await red()) > 200);
      await page.emulateMedia({ colorScheme: "dark" });
      assert.ok(Number(await red()) < 50);
    },
    { viewport: { width: 320, height: 640 } },
  ),
);

test(
  "a browser that cannot compile the module says so plainly",
  visit(async (page) => {
    await page.route("**/*.wasm", (route) => route.fulfill({ body: "not a module" }));
    await open(page);
    await waitForText(page, "#message", /^This browser lacks WebAssembly with SIMD/);
  }),
);
