//! `lanefall match`

use std::path::PathBuf;

use clap::Args;
use lanefall_engine::RuleSet;
use lanefall_engine::unstable::versus::VersusRules;
use serde::Serialize;

use super::flags::{GameFlags, WorkFlags, within};
use super::output::{Output, note, progress_bar};
use super::{idle_flags, interrupt};
use crate::agent::rules::{caps, describe};
use crate::agent::thought::Thought;
use crate::error::{Error, Result};
use crate::run::stats::intervals;
use crate::run::versus::default_rules;
use crate::run::versus::matches::{MatchGames, SideOutcome};
use crate::view::numbers::{counted, number, table};
use crate::{AgentFile, Games, text};

/// The pieces after which a game is a draw, unless a cap is given.
const DRAW_PIECES: u64 = 2000;

/// Play a match between two agents, which send each other garbage
///
/// The rules are `guideline`, with a preview of 4 unless an agent states another, and the attack, garbage
/// and delays of the battletris referee. A game is a draw once a side has placed 2000 pieces. With one agent, this measures its
/// attack with no opponent.
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall match versus guideline --games 20")]
pub(super) struct Match {
    /// Built-in agents or agent files
    #[arg(value_name = "AGENT", required = true, num_args = 1..=2)]
    agents: Vec<PathBuf>,

    /// Games to play
    #[arg(long, value_name = "N", default_value = "100", value_parser = within(1, Games::MAX / 10))]
    games: u64,

    /// Rounds of thought for each move, as the bot would have with more time; or one number for each agent, as in 3,1
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = within(1, Thought::ROUNDS as u64))]
    think: Vec<u64>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    garbage: GarbageFlags,

    #[command(flatten)]
    work: WorkFlags,
}

/// How garbage arrives in a match.
#[derive(Args)]
#[command(next_help_heading = "Garbage, between two agents")]
pub(super) struct GarbageFlags {
    /// Frames from an attack until its garbage may rise [default: 30]
    #[arg(long, value_name = "N", value_parser = within(0, u16::MAX.into()))]
    garbage_delay: Option<u64>,

    /// The chance in 100 that the hole moves between two rows of one attack [default: 30]
    #[arg(long, value_name = "N", value_parser = within(0, 100))]
    messiness: Option<u64>,

    /// Send all attack, rather than first cancel the garbage that waits
    #[arg(long)]
    no_cancelling: bool,
}

impl GarbageFlags {
    fn rules(&self) -> VersusRules {
        let usual = VersusRules::BATTLETRIS;
        VersusRules {
            garbage_delay: self.garbage_delay.map_or(usual.garbage_delay, |frames| frames as u16),
            messiness: self.messiness.map_or(usual.messiness, |percent| percent as u8),
            cancels: !self.no_cancelling,
            ..usual
        }
    }

    /// Warns of each flag that was given for a game with no opponent.
    pub fn warn_of_no_opponent(&self) {
        for (flag, is_given) in [
            ("--garbage-delay", self.garbage_delay.is_some()),
            ("--messiness", self.messiness.is_some()),
            ("--no-cancelling", self.no_cancelling),
        ] {
            idle_flags::no_effect(flag, is_given, "with one agent, nobody sends garbage");
        }
    }

    /// Opens the agents, and sets up `count` games between them.
    pub fn open(
        &self,
        agents: &[PathBuf],
        flags: &GameFlags,
        count: u64,
    ) -> Result<(Vec<AgentFile>, MatchGames)> {
        let files: Vec<_> = agents.iter().map(AgentFile::open).collect::<Result<_>>()?;
        // The rules that an agent states for another rule set mean nothing here.
        let for_guideline = |file: &AgentFile| match file.rules().set() {
            RuleSet::Guideline => file.clone(),
            _ => file.clone().with_rule_set(RuleSet::Guideline),
        };
        let stated = flags.play.shared_rules(&Vec::from_iter(files.iter().map(for_guideline)))?;
        let rules = stated.over(default_rules())?;
        let files = files.into_iter().map(|file| flags.play.apply_to(file.with_rules(rules)));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        if rules.set() != RuleSet::Guideline {
            let set = rules.set();
            return Err(Error::input(format!("--rules: a match needs `guideline`, not `{set}`")));
        }
        for (file, agent) in files.iter().zip(agents) {
            let name = text::printable(&agent.to_string_lossy());
            file.check_rules(rules).map_err(|cause| Error::input(format!("{name}: {cause}")))?;
        }
        idle_flags::warn(flags, rules, &files);
        if files.len() == 1 {
            self.warn_of_no_opponent();
        }
        let max_pieces = flags.max_pieces.or(flags.max_lines.is_none().then_some(DRAW_PIECES));
        let games = Games::new(rules, flags.seed.unwrap_or(0), count);
        let games = games.with_caps(caps(max_pieces, flags.max_lines));
        Ok((files, MatchGames { games, rules: self.rules() }))
    }
}

/// Each list has an entry for each agent.
#[derive(Serialize)]
struct MatchReport {
    agents: Vec<String>,
    /// The round of thought that the agent moved by.
    think: Vec<usize>,
    games: u64,
    /// The games that the opponent lost.
    wins: Vec<u64>,
    losses: Vec<u64>,
    /// The games that reached a cap.
    draws: u64,
    /// The first agent's share of the games that were won.
    win_rate: Option<f64>,
    ci95: Option<(f64, f64)>,
    attack_per_piece: Vec<f64>,
    attack_per_piece_ci95: Vec<Option<(f64, f64)>>,
    pieces: Vec<u64>,
    attack: Vec<u64>,
    garbage: Vec<u64>,
    spins: Vec<u64>,
    tetrises: Vec<u64>,
    perfect_clears: Vec<u64>,
    frames: Vec<u64>,
    simd: &'static str,
    interrupted: bool,
}

impl Match {
    /// The round of thought that each side moves by.
    fn rounds(&self, files: &[AgentFile]) -> Result<[usize; 2]> {
        let rounds = match self.think[..] {
            [] => [1, 1],
            [both] => [both, both],
            [first, second] if files.len() == 2 => [first, second],
            _ => return Err(Error::input("--think takes one number, or one for each agent")),
        };
        for ((file, name), round) in files.iter().zip(&self.agents).zip(rounds) {
            if round > 1 && Thought::of(&file.agent()).is_none() {
                let name = text::printable(&name.to_string_lossy());
                return Err(Error::input(format!(
                    "--think: {name} has no beam search, and so only round 1; give one number for each agent, or add --lookahead queue"
                )));
            }
        }
        Ok(rounds.map(|round| round as usize))
    }

    pub fn run(self, out: &mut Output) -> Result<()> {
        let (files, games) = self.garbage.open(&self.agents, &self.game, self.games)?;
        let rounds = self.rounds(&files)?;
        let (agents, arena) = (AgentFile::agents(&files, self.work.backend()), self.work.arena()?);
        if crate::agent::pieces::are_fixed(games.games.rules()) && self.games > 1 {
            note(
                "warning: these rules deal the same pieces in every game, so only the garbage differs",
            );
        }
        interrupt::catch()?;
        let bar = progress_bar(self.games, "games");
        let (outcomes, interrupted) = arena.install(|| {
            games.play(&agents, rounds, &|progress| {
                bar.set_position(progress.finished);
                interrupt::check()
            })
        });
        drop(bar);
        let report = self.report(&outcomes, rounds, interrupted);
        out.print(&report, || report.text(&describe(games.games.rules())))?;
        match interrupted {
            true => Err(Error::failed("interrupted; the figures are of the games that had ended")),
            false => Ok(()),
        }
    }

    fn report(
        &self,
        games: &[Vec<SideOutcome>],
        rounds: [usize; 2],
        interrupted: bool,
    ) -> MatchReport {
        let sides = || 0..self.agents.len();
        let totals = |of: fn(&SideOutcome) -> u64| -> Vec<u64> {
            sides().map(|side| games.iter().map(|game| of(&game[side])).sum()).collect()
        };
        let losses = totals(|side| side.outcome.died.into());
        let wins = match losses[..] {
            [first, second] => vec![second, first],
            _ => vec![0],
        };
        let decided: u64 = wins.iter().sum();
        let attack_rate = |side: usize| {
            let counts =
                games.iter().map(|game| [game[side].totals.attack, game[side].outcome.pieces]);
            intervals::of_rate(&counts.collect::<Vec<_>>())
        };
        let (attack_per_piece, attack_per_piece_ci95) = sides().map(attack_rate).unzip();
        MatchReport {
            agents: self.agents.iter().map(|agent| agent.display().to_string()).collect(),
            think: rounds[sides()].into(),
            games: games.len() as u64,
            draws: games.len() as u64 - losses.iter().sum::<u64>(),
            win_rate: (decided > 0).then(|| wins[0] as f64 / decided as f64),
            ci95: (decided > 0).then(|| intervals::of_share(wins[0], decided - wins[0])),
            wins,
            losses,
            attack_per_piece,
            attack_per_piece_ci95,
            pieces: totals(|side| side.outcome.pieces),
            attack: totals(|side| side.totals.attack),
            garbage: totals(|side| side.totals.garbage),
            spins: totals(|side| side.totals.spins),
            tetrises: totals(|side| side.outcome.tetrises),
            perfect_clears: totals(|side| side.totals.perfect_clears),
            frames: totals(|side| side.frames),
            simd: self.work.backend().name(),
            interrupted,
        }
    }
}

impl MatchReport {
    /// The name of a side's agent, with its round of thought if any side has more than one.
    fn label(&self, side: usize) -> String {
        match self.think.iter().all(|&round| round == 1) {
            true => self.agents[side].clone(),
            false => format!("{} at round {}", self.agents[side], self.think[side]),
        }
    }

    fn text(&self, rules: &str) -> String {
        let is_alone = self.agents.len() == 1;
        let (result, results) =
            if is_alone { ("losses", &self.losses) } else { ("wins", &self.wins) };
        let heading =
            ["", result, "attack a piece", "pieces", "spins", "tetrises", "perfect clears"];
        let mut rows = vec![heading.map(String::from)];
        rows.extend((0..self.agents.len()).map(|side| {
            let count = |counts: &[u64]| number(counts[side] as f64);
            let ci95 = self.attack_per_piece_ci95[side];
            let ci95 = ci95.map(|(low, high)| format!(" (95%: {low:.3} to {high:.3})"));
            [
                self.label(side),
                count(results),
                format!("{:.3}{}", self.attack_per_piece[side], ci95.unwrap_or_default()),
                count(&self.pieces),
                count(&self.spins),
                count(&self.tetrises),
                count(&self.perfect_clears),
            ]
        }));
        let mut text =
            format!("{} under {rules}\n\n{}", counted(self.games, "game"), table(1, &rows));
        if let Some((rate, (low, high))) = self.win_rate.zip(self.ci95) {
            let [rate, low, high] = [rate, low, high].map(|share| 100.0 * share);
            text += &format!(
                "\n\n{} won {rate:.1}% (95%: {low:.1}% to {high:.1}%) of the games that were decided.",
                self.label(0)
            );
        }
        if !is_alone && self.draws > 0 {
            text += &format!("\n{} reached the cap.", counted(self.draws, "game"));
        }
        text
    }
}
