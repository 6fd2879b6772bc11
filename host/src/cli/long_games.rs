//! What `eval` and `compare` say while they play games that may last for hours.

use std::time::Duration;

use lanefall_engine::{Caps, WIDTH};

use crate::run::stats::has_steady_risk;
use crate::view::numbers::{counted, estimated_strength, number};
use crate::{Estimate, Games, Progress};

/// How long the games must have run before they are judged.
const PATIENCE: Duration = Duration::from_secs(5);

/// Games that look set to take longer than this in all are long.
const LONG: Duration = Duration::from_secs(60);

/// How to get a result sooner.
pub(super) const ADVICE: &str = "These games have no cap, and may take hours. Ctrl-C prints the result so far. \
    To bound them, give `--time 1m` or `--max-pieces 100000`; without `--games`, splitting is used where it is quicker.";

/// Whether uncapped games, of which there are `jobs` over all agents, look set to take a long time.
pub(super) fn are_long(games: &Games, jobs: u64, progress: Progress, elapsed: Duration) -> bool {
    let share_done = progress.finished as f64 / jobs as f64;
    games.caps == Caps::NONE && elapsed >= PATIENCE && elapsed > LONG.mul_f64(share_done)
}

/// The lines per death so far: the `estimates` if there are any, or else a rough figure for the only agent. If the
/// games allow none, this gives the pieces.
pub(super) fn so_far(
    games: &Games,
    agents: usize,
    progress: Progress,
    estimates: &[Estimate],
) -> String {
    if !estimates.is_empty() {
        let each = Vec::from_iter(estimates.iter().map(estimated_strength));
        return format!("lines per death so far: {}", each.join("; "));
    }
    if agents > 1 || games.caps != Caps::NONE || !has_steady_risk(games.rules()) {
        return counted(progress.pieces, "piece");
    }
    // Nearly all of the four cells of each piece get cleared, and a game without a cap ends only in a death.
    let lines = 4 * progress.pieces / WIDTH as u64;
    match progress.finished {
        0 => format!("about {} and no death so far", counted(lines, "line")),
        deaths => format!("about {} lines per death so far", number((lines / deaths) as f64)),
    }
}

#[cfg(test)]
mod tests {
    use lanefall_engine::Rules;

    use super::*;
    use crate::{AgentFile, Arena, Summary};

    #[test]
    fn the_estimate_so_far_ends_near_the_result() {
        let games = Games::new(Rules::classic(10).unwrap(), 0, 20);
        let file = AgentFile::built_in("dellacherie").unwrap();
        let summary = Summary::of(&Arena::new(None).unwrap().play(&file.agent(), &games));
        let text = so_far(&games, 1, Progress { finished: 20, pieces: summary.pieces }, &[]);
        let estimate = text.split(' ').nth(1).unwrap().replace(',', "").parse::<f64>().unwrap();
        assert!((estimate - summary.lines_per_death.unwrap()).abs() < 10.0, "{text}");
    }

    #[test]
    fn only_uncapped_games_that_are_far_from_their_end_are_long() {
        let games = Games::new(Rules::default(), 0, 100);
        let are_long = |games: &Games, finished, seconds| {
            are_long(games, 100, Progress { finished, pieces: 1 }, Duration::from_secs(seconds))
        };
        assert!(are_long(&games, 0, 5) && are_long(&games, 10, 7));
        assert!(!are_long(&games, 0, 4) && !are_long(&games, 20, 7));
        assert!(!are_long(&games.with_caps(Caps::NONE.with_lines(9)), 0, 5));
    }
}
