//! Picks the final agent, and measures it, on games that training never saw.

use lanefall_engine::{Outcome, Stream};

use super::Settings;
use super::optimiser::{Point, ranking};
use super::referee::{Referee, Stopped, fitness};
use crate::Summary;

/// Successive halving: all finalists play, the worse half leaves, and the rest play twice as many
/// games. The winner is then measured on yet other games, so that its figure owes nothing to the
/// luck that selected it.
pub(super) fn choose(
    settings: &Settings,
    mut finalists: Vec<Point>,
    referee: &mut Referee<'_>,
) -> Result<(Point, Summary), Stopped> {
    let games_a_round = settings.games * settings.population as u64;
    let mut next_game = 0;
    let mut play = |points: &[Point]| {
        let first = next_game;
        next_game += games_a_round.div_ceil(points.len() as u64);
        referee.play(settings, points, Stream::Validation, first..next_game)
    };
    let mut records: Vec<Vec<Outcome>> = vec![Vec::new(); finalists.len()];
    while finalists.len() > 1 {
        for (record, outcomes) in records.iter_mut().zip(play(&finalists)?) {
            record.extend(outcomes);
        }
        let order = ranking(&records.iter().map(|record| fitness(record)).collect::<Vec<_>>());
        let stays = |&index: &usize| (finalists[index].clone(), records[index].clone());
        (finalists, records) = order[..order.len() / 2].iter().map(stays).unzip();
    }
    let summary = Summary::of(&play(&finalists)?[0]);
    Ok((finalists.remove(0), summary))
}
