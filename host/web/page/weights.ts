// A slider for each weight of the session's agent.

import { button, element, figure, make } from "./dom.js";
import { action } from "./problems.js";
import { featureName } from "./reasons.js";
import { onChange, resetWeights, session, setWeights } from "./session.js";

export function setUpWeights(): void {
  let rows: { slider: HTMLInputElement; shown: HTMLOutputElement }[] = [];

  function build(): void {
    const { weights } = session.facts;
    const largest = Math.max(...weights.map(([, weight]) => Math.abs(weight)));
    const step = 10 ** Math.floor(Math.log10(largest / 10));
    const reach = Math.ceil((1.5 * largest) / step) * step;
    rows = [];
    const labels = weights.map(([feature], nth) => {
      const [slider, shown] = [make("input"), make("output")];
      Object.assign(slider, { type: "range", min: -reach, max: reach, step });
      slider.ariaLabel = featureName(feature);
      shown.ariaLive = "off";
      slider.oninput = action(() => {
        // A slider rounds its value, so the other weights are taken from the agent.
        const others = session.facts.weights.map(([, weight]) => weight);
        setWeights(others.with(nth, slider.valueAsNumber));
      });
      rows.push({ slider, shown });
      return make("label", "", featureName(feature), slider, shown);
    });
    element("weights").replaceChildren(...labels);
    element("weights-hint").textContent = weights.length
      ? "A placement's value is the sum of each feature times its weight. Move one, and see the play change."
      : "This agent is not a plain weighted sum, so it has no sliders. Try dt20 or dellacherie.";
  }

  onChange((change) => {
    if (change === "game") build();
    session.facts.weights.forEach(([, weight], nth) => {
      const row = rows[nth];
      if (row) [row.slider.value, row.shown.value] = [String(weight), figure(weight)];
    });
    button("reset-weights").hidden = rows.length === 0;
    button("reset-weights").disabled = session.source === session.original;
  });
  button("reset-weights").onclick = action(() => {
    resetWeights();
    rows[0]?.slider.focus();
  });
}
