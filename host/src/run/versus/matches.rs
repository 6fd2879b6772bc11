//! Matches: many games between two agents that send each other garbage.

use lanefall_engine::unstable::versus::{Match, Player, Totals, VersusRules};
use lanefall_engine::{Agent, Outcome};

use super::{Monitor, player};
use crate::run::games::{Games, OnProgress};

/// Which games a match has.
#[derive(Clone, Debug)]
pub(crate) struct MatchGames {
    /// Each side has pieces of its own: in game `i`, those of these games' numbers `2i` and `2i + 1`.
    pub games: Games,
    pub rules: VersusRules,
}

/// How one side did in one game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SideOutcome {
    pub outcome: Outcome,
    pub totals: Totals,
    pub frames: u64,
}

impl SideOutcome {
    fn of(player: &Player) -> Self {
        Self { outcome: player.game().outcome(), totals: player.totals(), frames: player.frame() }
    }
}

impl MatchGames {
    /// Starts the `nth` game.
    pub fn start(&self, nth: u64) -> Match {
        Match { players: [2 * nth, 2 * nth + 1].map(|nth| self.player(nth)) }
    }

    fn player(&self, nth: u64) -> Player {
        player(self.games.start(nth), self.games.id(nth), self.rules)
    }

    /// Plays the games on the threads of the current pool. There are two agents, or else one, which plays
    /// the ordinary games of the seed with no opponent. Each agent moves by its entry of `rounds`, which is a round of
    /// [thought](crate::agent::thought). Returns the outcome for each agent of each game that
    /// ended, and whether `on_progress` stopped the others.
    pub fn play(
        &self,
        agents: &[Agent<'_>],
        rounds: [usize; 2],
        on_progress: OnProgress<'_>,
    ) -> (Vec<Vec<SideOutcome>>, bool) {
        let (outcomes, stopped) = Monitor::run(self.games.count(), on_progress, |nth, monitor| {
            if let [agent] = agents {
                let mut player = self.player(nth);
                while !player.game().is_over() {
                    monitor.take_turn(agent, rounds[0], &mut player)?;
                    while !player.is_ready() {
                        player.step();
                    }
                }
                return Some(vec![SideOutcome::of(&player)]);
            }
            let mut game = self.start(nth);
            while let Some(side) = game.next_turn() {
                monitor.take_turn(&agents[side], rounds[side], &mut game.players[side])?;
            }
            Some(game.players.iter().map(SideOutcome::of).collect())
        });
        (outcomes.into_iter().map(|(_, sides)| sides).collect(), stopped)
    }
}
