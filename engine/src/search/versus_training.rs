//! What the host needs to train a value network for versus play.
//!
//! Training deals in *afterstates*. Here that is a position whose current piece has been played, and which has no preview.

use super::Agent;
use super::beam::{Beam, BeamState, Ending, QueueSearch, WORDS_PER_STATE, with_known_pieces};
use crate::eval::kinds::Model;
use crate::features::versus::Supply;
use crate::kernel::versus::{Findings, add_network_values, weigh_board};
use crate::model::value_network::inputs::INPUTS;
use crate::model::versus::inputs::select_outlook_rows;
use crate::{Placement, Position};

/// The end of one line of play of a beam search.
#[derive(Clone, Copy, Debug)]
pub struct LineEnd {
    /// The first move of the line.
    pub first: Placement,
    /// The rewards of its moves, plus the value of its afterstate.
    pub value: i32,
    /// What its last move leaves.
    pub afterstate: Position,
}

/// The ends of the lines of play that a beam search keeps, best first. There are none if every line loses. The width is
/// the length of `states` and of `words`.
pub fn line_ends<'m>(
    agent: &Agent<'_>,
    position: &Position,
    states: &'m mut [[BeamState; 2]],
    words: &'m mut [[u64; WORDS_PER_STATE]],
) -> impl ExactSizeIterator<Item = LineEnd> + use<'m> {
    let search = QueueSearch {
        evaluator: &agent.evaluator,
        backend: agent.backend,
        depth: agent.search.depth(),
        first: None,
        wants_only_best: false,
        should_stop: &|| false,
    };
    let mut afterstate = with_known_pieces(position);
    let mut beam = Beam::new(&[BeamState::of(&afterstate)], states, words);
    let is_played = search.play_queue(&mut afterstate, &mut beam) == Ending::Played;
    (0..if is_played { beam.states().len() } else { 0 }).map(move |nth| {
        let state = beam.states()[nth];
        state.load(&mut afterstate);
        LineEnd { first: state.first, value: state.value, afterstate }
    })
}

/// The table rows that an afterstate selects in an agent's network for versus play, and the network's value for it.
/// Returns `None` if the agent has no such network.
pub fn appraise(agent: &Agent<'_>, afterstate: &Position) -> Option<([u16; INPUTS], i32)> {
    let Model::VersusNetwork(model) = &agent.evaluator.model else { return None };
    let (mut rows, mut value) = ([[0; _]; _], [0]);
    weigh_board(&afterstate.columns, 0, model, 0, &mut Findings::new(Some(&mut rows)));
    select_outlook_rows(Supply::left_in(afterstate), 0, &mut rows);
    add_network_values(agent.backend, model.network?.hidden(), &rows, 1, &mut value);
    Some((rows.map(|lanes| lanes[0]), value[0]))
}
