//! An agent's moves in many positions, as actions.

use lanefall_engine::unstable::{Scored, choose_unless_stopped};
use lanefall_engine::{Placement, Position};

use super::ShouldStop;
use super::actions::Legal;
use crate::AgentFile;
use crate::error::{Error, Result};

/// The number of positions that a greedy agent chooses for between two calls of `should_stop`.
const BATCH: usize = 1024;

/// The action that an agent plays in each position, or −1 if it has no move there. The positions must
/// share their rules.
pub fn best_actions(
    file: &AgentFile,
    positions: &[Position],
    should_stop: ShouldStop<'_>,
) -> Result<Vec<i64>> {
    let choices = positions.iter().zip(choose(file, positions, should_stop)?);
    let number = |(position, choice): (_, Option<_>)| {
        choice.map_or(Ok(-1), |choice| Ok(action(&Legal::of(position), position, choice)? as i64))
    };
    choices.map(number).collect()
}

pub(super) fn choose(
    file: &AgentFile,
    positions: &[Position],
    should_stop: ShouldStop<'_>,
) -> Result<Vec<Option<Placement>>> {
    positions.first().map_or(Ok(()), |position| file.check_rules(position.rules()))?;
    let (agent, mut choices) = (file.agent(), Vec::with_capacity(positions.len()));
    let is_greedy = agent.search().depth() == 1;
    let on_this_thread = |list: &mut [Scored], work: &(dyn Fn(&mut [Scored]) + Sync)| work(list);
    for batch in positions.chunks(if is_greedy { BATCH } else { 1 }) {
        match is_greedy {
            true => choices.extend(agent.choose_batch(batch)),
            false => {
                choices.push(choose_unless_stopped(
                    &agent,
                    &batch[0],
                    &on_this_thread,
                    should_stop,
                ));
            }
        }
        if should_stop() {
            return Err(Error::failed("interrupted"));
        }
    }
    Ok(choices)
}

/// The action that makes an agent's move.
pub(super) fn action(legal: &Legal, position: &Position, choice: Placement) -> Result<usize> {
    legal.action(position, choice).ok_or_else(|| {
        Error::failed("the agent's move has no action, because the position has too many tucks")
    })
}
