//! Picks the final agent, and measures it, on games that training never saw.

use lanefall_engine::{Outcome, Stream};

use super::Settings;
use super::optimiser::ranking;
use super::referee::{Referee, Stopped, pieces};
use crate::{AgentFile, Summary};

pub(super) struct Verdict {
    pub winner: AgentFile,
    pub measured: Summary,
    /// The pieces that choosing and measuring took.
    pub pieces: u64,
}

/// Successive halving: all finalists play, the worse half leaves, and the rest play twice as many
/// games. The winner is then measured on yet other games, so that its figure owes nothing to the
/// luck that selected it.
pub(super) fn choose(
    settings: &Settings,
    mut finalists: Vec<AgentFile>,
    referee: &mut Referee<'_>,
) -> Result<Verdict, Stopped> {
    let (mut next_game, mut played) = (0, 0);
    let mut play = |agents: &[AgentFile]| {
        let first = next_game;
        next_game += settings.validation_games().div_ceil(agents.len() as u64);
        let games = settings.games(Stream::Validation, first..next_game);
        referee.play(agents, &games).inspect(|outcomes| played += pieces(outcomes))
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
    let measured = Summary::of(&play(&finalists)?[0]);
    Ok(Verdict { winner: finalists.remove(0), measured, pieces: played })
}
