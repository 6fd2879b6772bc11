// The form that chooses the agent, the rules and the seed.

import { button, element, field, find, showField } from "./dom.js";
import { builtIn } from "./files.js";
import { action } from "./problems.js";
import { choose, onChange, session, setFields } from "./session.js";
import type { Source } from "./shapes.js";
import { builtInNames, ruleSetNames } from "./wasm/game.js";

const FIELDS = ["rules", "height", "level", "tap-hz", "seed"] as const;

const RULES: Record<string, string> = {
  classic: "random pieces drop straight down, and only lines count",
  marathon: "pieces come from a bag of seven, and drop straight down",
  nes: "the NES game, with its gravity and a limit on taps",
  guideline: "modern Tetris, with hold, a preview and T-spins",
};

export function setUpForm(): void {
  const form = find("setup", HTMLFormElement);
  const agents = field(form, "agent");
  agents.append(...builtInNames().map((name) => new Option(name)));
  field(form, "rules").append(...ruleSetNames().map((name) => new Option(name)));

  // The latest agent that is not built in stays in the list, so that a look at another does not lose it.
  const ownOption = new Option("", "");
  let own: Source | undefined;

  function show(): void {
    const { source, facts, fields, setup } = session;
    if (!source.builtIn) {
      own = source;
      ownOption.text = `${facts.name} (yours)`;
      agents.prepend(ownOption);
    }
    agents.value = source.builtIn ?? "";
    for (const name of FIELDS) {
      field(form, name).value = fields[name] ?? "";
      showField(field(form, name), name in fields);
    }
    const rules = RULES[fields.rules ?? ""];
    const sentences = [facts.notes.replace(/\.$/, ""), `Rules: ${setup.describe()}; ${rules}`];
    element("notes").textContent = sentences.map((one) => (one ? `${one}. ` : "")).join("");
  }

  async function apply(name: string, value: string): Promise<void> {
    const { seed } = session.fields;
    if (name === "agent") {
      const source = value || !own ? await builtIn(value) : own;
      // Another agent may have been picked while this one loaded.
      if (agents.value === value) choose(source, { seed });
    } else if (name === "rules") setFields({ rules: value, seed });
    else setFields({ ...session.fields, [name]: value });
  }

  onChange(show);
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = action(async ({ target }: Event) => {
    const { name, value } = target as HTMLInputElement;
    await apply(name, value).catch((error) => {
      show();
      throw error;
    });
  });
  button("shuffle").onclick = action(() => apply("seed", String(Math.floor(Math.random() * 1e6))));
}
