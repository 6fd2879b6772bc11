// The table of what each feature added to the best placements.

import { compact, element, figure, make } from "./dom.js";
import type { Choice } from "./shapes.js";

export const featureName = (name: string) => name.replaceAll("_", " ");

export function hideReasons(hint: string): void {
  element("why").hidden = true;
  element("why-hint").textContent = hint;
}

export function showReasons(choices: Choice[]): void {
  if (choices.length === 0) {
    hideReasons("No placement is left that does not lose.");
    return;
  }
  const all = choices.flatMap((choice) => choice.reasons);
  const largest = Math.max(Number.MIN_VALUE, ...all.map((reason) => Math.abs(reason.gain)));

  // All numbers get the decimals that show three digits of the largest gain.
  const scale = all.length ? largest : Math.abs(choices[0]?.value ?? 1);
  const decimals = Math.max(0, Math.min(6, 2 - Math.floor(Math.log10(scale))));
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const number = (value: number, signDisplay: "auto" | "exceptZero") =>
    value.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−");

  const headings = choices.map((choice, nth) => {
    const chip = make("span", "chip", String(nth + 1));
    chip.style.background = `var(--choice-${nth})`;
    return make(
      "th",
      "",
      chip,
      Math.abs(choice.value) < 1e5 ? number(choice.value, "auto") : compact(choice.value),
    );
  });
  const rows = [...new Set(all.map((reason) => reason.feature))].map((feature) => {
    const cells = choices.map((choice) => {
      const reason = choice.reasons.find((one) => one.feature === feature);
      const gain = reason?.gain ?? 0;
      const cell = make("td", gain < 0 ? "loss" : "", number(gain, "exceptZero"));
      cell.style.setProperty("--share", String(Math.abs(gain) / largest));
      if (reason) cell.title = `${featureName(feature)} is ${figure(reason.value)}`;
      return cell;
    });
    return make("tr", "", make("th", "", featureName(feature)), ...cells);
  });

  const head = make("thead", "", make("tr", "", make("th", "", "Value"), ...headings));
  element("why").replaceChildren(head, make("tbody", "", ...rows));
  element("why").hidden = false;
  element("why-hint").textContent = rows.length
    ? "The best placements, and what each feature adds, compared with an average one."
    : "The best placements. This agent sees only the cells, so it has no features.";
}
