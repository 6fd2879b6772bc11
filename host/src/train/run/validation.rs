//! Picks the final agent, and measures it, on games that training never saw.

use lanefall_engine::{Outcome, Stream};

use crate::algebra::ranking;
use crate::train::methods::{Context, Stopped, total_pieces};
use crate::train::settings::Settings;
use crate::{AgentFile, Games, Summary};

pub(super) struct Validated {
    pub winner: AgentFile,
    pub measured: Summary,
    /// The number of pieces that were played to choose and to measure the winner.
    pub pieces: u64,
}

/// Chooses among the finalists by successive halving: they share `games_per_round` games, the worse
/// half is dropped, and the rest play again. The winner is then measured on yet other games, so
/// that the luck which helped it to win does not inflate its result.
pub(super) fn choose(
    settings: &Settings,
    mut finalists: Vec<AgentFile>,
    games_per_round: u64,
    context: &mut Context<'_>,
) -> Result<Validated, Stopped> {
    let (mut next_game, mut played) = (0, 0);
    let mut play = |agents: &[AgentFile]| {
        let first = next_game;
        next_game += games_per_round.min(Games::MAX).div_ceil(agents.len() as u64);
        let games = settings.games(Stream::Validation, first..next_game).without_repeats();
        context.play(agents, &games).inspect(|outcomes| played += total_pieces(outcomes))
    };
    let mut records: Vec<Vec<Outcome>> = vec![Vec::new(); finalists.len()];
    while finalists.len() > 1 {
        for (record, outcomes) in records.iter_mut().zip(play(&finalists)?) {
            record.extend(outcomes);
        }
        let order = ranking(
            &records.iter().map(|record| settings.objective.fitness(record)).collect::<Vec<_>>(),
        );
        let stays = |&index: &usize| (finalists[index].clone(), records[index].clone());
        (finalists, records) = order[..order.len() / 2].iter().map(stays).unzip();
    }
    let measured = Summary::of(&play(&finalists)?[0]).under(settings.rules);
    Ok(Validated { winner: finalists.remove(0), measured, pieces: played })
}
