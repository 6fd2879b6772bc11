// The session as the part of an address after `#`, which a browser sends to no server:
// `#watch?agent=dt20&rules=classic&height=20&seed=0&format=2`.
// An agent that is not built in adds `file`, its text.

import { builtIn, retired } from "./files.js";
import { choose, session } from "./session.js";
import type { Source } from "./shapes.js";
import { lookUp } from "./wasm/game.js";

const KEYS = ["agent", "file", "rules", "height", "level", "tap-hz", "seed", "format"];

const FORMAT = "2";

/** A link with no `format` is of format 1, in which these names belonged to other agents. */
const RENAMED = new Map([
  ["champion10-v2", "champion10"],
  ["heuristic-v2", "heuristic"],
  ["nes", "nes-microbit2"],
  ["nes-v2", "nes"],
]);

/** These agents of format 1 are no longer built in. */
const RETIRED = ["champion10", "guideline-v1", "heuristic"];

/** The most characters in a link, which every browser takes. */
const LIMIT = 60_000;

export const FIRST_AGENT = "dt20";

/** The link to a part of the page. It has no `?` if the agent is too large for a link. */
export function linkTo(part: string): string {
  const { source, fields } = session;
  const query = new URLSearchParams({ agent: source.builtIn ?? source.fileName, ...fields });
  query.set("format", FORMAT);
  if (!source.builtIn) query.set("file", source.text);
  const link = `#${part}?${query}`;
  return link.length <= LIMIT ? link : `#${part}`;
}

/** Restores the session from what follows the `?` of a link. */
export async function follow(query: string): Promise<void> {
  const given: Record<string, string> = {};
  for (const [typed, value] of new URLSearchParams(query)) {
    const key = lookUp("key", typed, KEYS);
    if (key in given) throw new Error(`the link gives \`${key}\` twice`);
    given[key] = value;
  }
  const { agent, file, format = "1", ...fields } = given;
  const named = lookUp("format", format, ["1", FORMAT]) === FORMAT ? builtIn : namedInFormat1;
  if (file === undefined) choose(await named(agent ?? FIRST_AGENT), fields);
  else choose({ fileName: agent ?? "agent.toml", text: file }, fields);
}

/** The agent that had this name when links were of format 1. */
function namedInFormat1(typed: string): Promise<Source> {
  const name = typed.toLowerCase();
  return RETIRED.includes(name) ? retired(name) : builtIn(RENAMED.get(name) ?? typed);
}
