// The session as the part of an address after `#`, which a browser sends to no server:
// `#watch?agent=dt20&rules=classic&height=20&seed=0`. An agent that is not built in adds `file`, its text.

import { builtIn } from "./files.js";
import { choose, session } from "./session.js";
import { lookUp } from "./wasm/game.js";

const KEYS = ["agent", "file", "rules", "height", "level", "tap-hz", "seed"];

/** The most characters in a link, which every browser takes. */
const LIMIT = 60_000;

export const FIRST_AGENT = "dt20";

/** The link to a part of the page. It has no `?` if the agent is too large for a link. */
export function linkTo(part: string): string {
  const { source, fields } = session;
  const query = new URLSearchParams({ agent: source.builtIn ?? source.fileName, ...fields });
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
  const { agent, file, ...fields } = given;
  if (file === undefined) choose(await builtIn(agent ?? FIRST_AGENT), fields);
  else choose({ fileName: agent ?? "agent.toml", text: file }, fields);
}
