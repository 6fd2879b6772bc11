// The session as the part of an address after `#`, which a browser sends to no server:
// `#watch?agent=dt20&rules=classic&height=20&seed=0&format=2`.
// An agent that is not built in adds `file`, its text. If that is too long, the address has `kept` instead, which is the
// agent's place on this browser's shelf.

import { builtIn, retired } from "./files.js";
import { report } from "./problems.js";
import { beginChoice, chooseLinked, session } from "./session.js";
import type { Source } from "./shapes.js";
import { ownAgent } from "./shelf.js";
import { builtInNames, lookUp } from "./wasm/game.js";

const KEYS = ["agent", "file", "kept", "rules", "height", "level", "tap-hz", "seed", "format"];

/** The keys that other sites add to a link as it is passed on. */
const TRACKING = /^(utm_|mc_|ref$|si$)|id$/;

const FORMAT = "2";

/** A link with no `format` is of format 1, in which these names belonged to other agents. */
const RENAMED = new Map([
  ["champion", "mini"],
  ["champion10-v2", "champion10"],
  ["heuristic-v2", "heuristic10"],
  ["nes", "nes-microbit2"],
  ["nes-v2", "nes"],
  ["versus", "versus-terms"],
]);

/** These agents of format 1 are no longer built in. */
const RETIRED = ["champion10", "guideline-v1", "heuristic"];

/** The most characters in a link, which every browser takes. */
const LIMIT = 60_000;

export const FIRST_AGENT = "dt20";

/** The address of a part of the page. Unless it `isShareable`, it works only in this browser. */
export function linkTo(part: string): string {
  const { source, fields } = session;
  const link = (agent: Record<string, string>) => {
    const name = source.builtIn ?? source.fileName;
    return `#${part}?${new URLSearchParams({ agent: name, ...fields, format: FORMAT, ...agent })}`;
  };
  const whole = link(source.builtIn ? {} : { file: source.text.slice(0, LIMIT) });
  return whole.length <= LIMIT ? whole : link({ kept: source.id ?? "" });
}

export const isShareable = (link: string) => !link.includes("&kept=");

/**
 * Restores the session from what follows the `?` of a link. A key that means nothing here is passed over.
 * Returns false if another agent was chosen while the link's loaded.
 */
export async function follow(query: string): Promise<boolean> {
  const given: Record<string, string> = {};
  for (const [typed, value] of new URLSearchParams(query)) {
    const key = knownKey(typed);
    if (key && key in given) throw new Error(`the link gives \`${key}\` twice`);
    if (key) given[key] = value;
  }
  const { agent, file, kept, format = "1", ...fields } = given;
  const named = lookUp("format", format, ["1", FORMAT]) === FORMAT ? builtIn : namedInFormat1;
  const isLatest = beginChoice();
  let source: Source;
  if (kept !== undefined) source = keptAgent(kept, agent);
  else if (file !== undefined) source = await carried(agent ?? "agent.toml", file);
  else source = await named(agent ?? FIRST_AGENT);
  if (!isLatest()) return false;
  chooseLinked(source, fields);
  return true;
}

function knownKey(typed: string): string | undefined {
  try {
    return lookUp("key", typed, KEYS);
  } catch (error) {
    if (!TRACKING.test(typed)) report(error);
  }
}

function keptAgent(id: string, name = "The agent"): Source {
  const own = ownAgent(id);
  if (own) return own;
  throw new Error(`${name} is too large for a link, and this browser lacks it; open its file`);
}

/** The agent whose text a link holds. The name of an edited built-in agent tells what to reset its weights to. */
async function carried(fileName: string, text: string): Promise<Source> {
  const edited = builtInNames().find((name) => fileName === `${name}-edited.toml`);
  const original = edited ? await builtIn(edited).catch(() => undefined) : undefined;
  return { fileName, text, original };
}

/** The agent that had this name when links were of format 1. */
function namedInFormat1(typed: string): Promise<Source> {
  const name = typed.toLowerCase();
  return RETIRED.includes(name) ? retired(name) : builtIn(RENAMED.get(name) ?? typed);
}
