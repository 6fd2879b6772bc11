// The shapes of the JSON that crosses to and from the compiled module.

/** The text of some flags of the command line, by their names. One that is absent has its default. */
export type GameFields = Partial<Record<"rules" | "height" | "level" | "tap-hz" | "seed", string>>;
export type TrainFields = GameFields &
  Partial<Record<"method" | "output" | "population" | "generations" | "games", string>>;

export type Button = "left" | "right" | "cw" | "ccw" | "down" | "drop" | "hold";

/** An agent file that has not been read yet. */
export interface Source {
  fileName: string;
  text: string;
  /** Its name among the built-in agents, if it is one. */
  builtIn?: string;
}

export interface AgentFacts {
  name: string;
  notes: string;
  rules: string;
  depth: number;
  /** Empty unless the agent is a plain weighted sum. */
  weights: [feature: string, weight: number][];
}

export interface BoardNeeds {
  extension: string;
  firmware: string[];
}

/** A piece's letter, and its cells. `[0, 0]` is the bottom left. */
export interface Shape {
  piece: string;
  cells: [x: number, y: number][];
}

export interface View {
  height: number;
  /** A letter or a dot for each cell, from the bottom up to a little above the top. */
  rows: string[];
  /** The rows that the last move completed. They are still among `rows`. */
  full: number[];
  placed: Shape | null;
  /** A person's piece, and where a drop would put it. Both are on the board without its full rows. */
  falling: Shape | null;
  landing: Shape | null;
  current: Shape;
  next: Shape[];
  hasHold: boolean;
  held: Shape | null;
  lines: number;
  pieces: number;
  score: number | null;
  level: number | null;
  isOver: boolean;
}

/** A placement that the agent considers. A gain is relative to the position's average placement. */
export interface Choice {
  shape: Shape;
  value: number;
  reasons: { feature: string; value: number; gain: number }[];
}

export type Point = [generation: number, fitness: number];

export interface Progress {
  command: string;
  game: GameFields;
  rules: string;
  objective: "lines" | "score";
  population: number;
  games: number;
  generations: number;
  done: number;
  pieces: number;
  /** The mean fitness of each generation, if that is in the units of the objective. */
  means: Point[];
  /** The fitness of the most promising agent, in games that choose nothing. */
  curve: Point[];
  result: {
    games: number;
    mean_lines: number;
    mean_score: number;
    lines_per_death: number | null;
    ci95: [number, number | null];
  } | null;
}
