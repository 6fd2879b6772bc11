//! The games of the objective `attack`: one agent, against a simulated opponent that only sends garbage.
//!
//! A game's index decides its [board](crate::run::stacks) and its opponent, which sends no garbage, or a row
//! every 112, 56 or 37 frames on average. The last is nearly as fast as a strong bot. Garbage comes by the
//! clock, so slow moves meet more of it.
//!
//! After a top-out the game goes on from an empty board, at a fixed cost. If it ended there, the luck of one
//! early loss would outweigh any difference between two good agents.

use lanefall_engine::unstable::versus::VersusRules;
use lanefall_engine::{Agent, Caps, Outcome};

use super::{Monitor, player};
use crate::random::Random;
use crate::run::games::{Games, OnProgress, Results};

/// The rows of the opponent's attacks, all equally likely.
pub(crate) const ATTACKS: [u32; 8] = [1, 1, 2, 4, 5, 5, 5, 7];

/// The mean number of frames between two attacks of the slowest opponent.
const SLOWEST: usize = 420;

/// The rows of attack that a top-out costs: about the lead that decides a match.
const TOP_OUT: u64 = 25;

/// The top-outs that end a game.
const LIVES: u64 = 3;

/// Lets each agent play all the games, on the threads of the current pool. The `score` of each outcome is
/// the game's attack, less its top-outs.
pub(in crate::run) fn play(
    agents: &[Agent<'_>],
    games: &Games,
    on_progress: OnProgress<'_>,
) -> Results {
    let count = agents.len() as u64;
    let (outcomes, stopped) =
        Monitor::run(games.jobs(agents.len()), on_progress, |job, monitor| {
            play_one(&agents[(job % count) as usize], games, job / count, monitor)
        });
    Results::new(agents.len(), outcomes.into_iter().map(|(job, one)| (job, vec![one])), stopped)
}

fn play_one(agent: &Agent<'_>, games: &Games, nth: u64, monitor: &Monitor<'_>) -> Option<Outcome> {
    let index = games.indices.start + nth;
    let mut random = games.random(nth);
    let speed = ((index + index / 4) % 4) as usize;
    let pause = |random: &mut Random| match SLOWEST.checked_div(speed) {
        Some(mean) => 1 + random.below(2 * mean) as u64,
        None => u64::MAX,
    };

    let mut first = Some(games.on_its_stack(games.start(nth), nth, &mut random));
    let [most_pieces, most_lines] = games.caps.limits();
    let (mut total, mut losses) = (Outcome::default(), 0);
    while total.pieces < most_pieces && total.lines < most_lines && !total.died {
        let caps =
            Caps::NONE.with_pieces(most_pieces - total.pieces).with_lines(most_lines - total.lines);
        let game = first.take().unwrap_or_else(|| games.start(nth)).with_caps(caps);
        let mut player = player(game, games.id(nth), VersusRules::BATTLETRIS);
        let mut next_attack = pause(&mut random);
        while !player.game().is_over() {
            monitor.take_turn(agent, 1, &mut player)?;
            while !player.is_ready() {
                while next_attack <= player.frame() {
                    player.receive(ATTACKS[random.below(ATTACKS.len())], next_attack);
                    next_attack += pause(&mut random);
                }
                player.step();
            }
        }
        let outcome = player.game().outcome();
        total.pieces += outcome.pieces;
        total.lines += outcome.lines;
        total.tetrises += outcome.tetrises;
        total.score += player.totals().attack;
        losses += u64::from(outcome.died);
        total.died = losses == LIVES;
    }
    total.score = penalised(total.score, losses);
    Some(total)
}

/// The attack of a game, less its top-outs. Each costs [`TOP_OUT`], but a weak agent keeps a share of
/// its attack, so that an optimiser can still tell it from a weaker one.
fn penalised(attack: u64, losses: u64) -> u64 {
    attack.saturating_sub(TOP_OUT * losses).max(attack / (1 + losses))
}
