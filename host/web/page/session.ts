// The agent, the rules and the seed that Watch, Play and Take home share.

import type { AgentFacts, GameFields, Source } from "./shapes.js";
import { Agent, Setup } from "./wasm/game.js";

export interface Session {
  source: Source;
  /** The source before any weight was moved. */
  original: Source;
  agent: Agent;
  facts: AgentFacts;
  setup: Setup;
  /** The fields of the setup, with the defaults filled in. */
  fields: GameFields;
}

/** After a change of `weights`, a game in progress goes on. */
export type Change = "game" | "weights";

export let session: Session;
const listeners: ((change: Change) => void)[] = [];

export function onChange(listener: (change: Change) => void): void {
  listeners.push(listener);
}

function change(kind: Change, source: Source, original: Source, given: GameFields): void {
  const agent = new Agent(source.text, source.fileName);
  const setup = new Setup(agent, JSON.stringify(given));
  const [facts, fields] = [JSON.parse(agent.facts()), JSON.parse(setup.fields())];
  session = { source, original, agent, facts, setup, fields };
  for (const listener of listeners) listener(kind);
}

// Each of these throws the library's message if its input is bad, and then changes nothing.

export function choose(source: Source, fields: GameFields): void {
  change("game", source, source, fields);
}

export function setFields(fields: GameFields): void {
  change("game", session.source, session.original, fields);
}

export function setWeights(weights: number[]): void {
  const { original, agent, fields } = session;
  const fileName = `${original.fileName.replace(/(-edited)?\.toml$/, "")}-edited.toml`;
  const text = agent.withWeights(new Float64Array(weights));
  change("weights", { fileName, text }, original, fields);
}

export function resetWeights(): void {
  change("weights", session.original, session.original, session.fields);
}
