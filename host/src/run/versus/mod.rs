//! Games with garbage: matches between two agents, and the games that train an agent for them.

pub(crate) mod matches;
pub(crate) mod practice;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use lanefall_engine::unstable::choose_unless_stopped;
use lanefall_engine::unstable::versus::{Player, RandomHoles, VersusRules};
use lanefall_engine::{Agent, Game, GameId, RuleSet, Rules};
use rayon::prelude::*;

use super::games::{OnProgress, Progress};
use crate::agent::thought::Thought;

/// The rules of a match unless its flags say otherwise: `guideline`, with the preview that the battletris
/// referee gives.
pub(crate) fn default_rules() -> Rules {
    Rules::new(RuleSet::Guideline).with_preview(4).expect("4 is within the limit")
}

/// A player of a game that has not begun.
fn player(game: Game, id: GameId, rules: VersusRules) -> Player {
    Player::new(game, rules, RandomHoles::new(id))
}

/// Counts the work of all threads, and tells them once the caller has stopped it.
struct Monitor<'a> {
    on_progress: OnProgress<'a>,
    finished: AtomicU64,
    pieces: AtomicU64,
    is_stopped: AtomicBool,
}

impl Monitor<'_> {
    /// Plays some jobs on the threads of the current pool. Returns their results in order, without those
    /// that `play` abandoned, and whether the work was stopped.
    fn run<T: Send>(
        jobs: u64,
        on_progress: OnProgress<'_>,
        play: impl Fn(u64, &Monitor<'_>) -> Option<T> + Sync,
    ) -> (Vec<(u64, T)>, bool) {
        let (finished, pieces, is_stopped) = Default::default();
        let monitor = Monitor { on_progress, finished, pieces, is_stopped };
        let results = (0..jobs as usize).into_par_iter().with_max_len(1).filter_map(|job| {
            let result = (!monitor.is_stopped()).then(|| play(job as u64, &monitor))??;
            monitor.finished.fetch_add(1, Ordering::Relaxed);
            Some((job as u64, result))
        });
        (results.collect(), monitor.is_stopped())
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    fn should_stop(&self) -> bool {
        let [finished, pieces] = [&self.finished, &self.pieces].map(|n| n.load(Ordering::Relaxed));
        if (self.on_progress)(Progress { finished, pieces }).is_break() {
            self.is_stopped.store(true, Ordering::Relaxed);
        }
        self.is_stopped()
    }

    /// Lets an agent make a player's next move, by its own search or by a later `round` of thought. Returns `None`, and
    /// makes no move, if the work must stop.
    fn take_turn(&self, agent: &Agent<'_>, round: usize, player: &mut Player) -> Option<()> {
        let (position, should_stop) = (player.game().position(), &|| self.should_stop());
        let choice = match Thought::of(agent).filter(|_| round > 1) {
            Some(mut thought) => {
                thought.run_round(round, agent, position, should_stop);
                thought.best()?.first().copied()
            }
            None => choose_unless_stopped(agent, position, &|all, work| work(all), should_stop),
        };
        self.pieces.fetch_add(1, Ordering::Relaxed);
        (!should_stop()).then(|| _ = player.play(choice))
    }
}
