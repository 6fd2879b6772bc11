//! What `suggest` adds under a reaction time: the first inputs, and the adjustment for each next piece.

use lanefall_engine::unstable::{Inputs, plan, probabilities};
use lanefall_engine::{Agent, Piece, Position};
use serde::Serialize;

use super::InputJson;
use crate::cli::play::cells;
use crate::view::numbers::table;

#[derive(Serialize)]
pub(super) struct PlanJson {
    first_inputs: Vec<InputJson>,
    adjustments: Vec<Adjustment>,
}

#[derive(Serialize)]
struct Adjustment {
    next: char,
    cells: [[u8; 2]; 4],
    inputs: Vec<InputJson>,
}

impl PlanJson {
    /// Returns `None` if no reaction time changes the agent's play, or if every placement loses.
    pub fn new(agent: &Agent<'_>, position: &Position) -> Option<Self> {
        let plan = plan(agent, position)?;
        let json = |inputs: Inputs| inputs.into_iter().map(InputJson::from).collect();
        let adjustment = |(next, _): (Piece, f64)| {
            let (placement, inputs) = plan.adjustment(position, next)?;
            Some(Adjustment { next: next.letter(), cells: placement.cells(), inputs: json(inputs) })
        };
        let may_come =
            Piece::ALL.into_iter().zip(probabilities(position)).filter(|one| one.1 > 0.0);
        Some(Self {
            first_inputs: json(plan.first_inputs(position)?),
            adjustments: may_come.map(adjustment).collect::<Option<_>>()?,
        })
    }

    pub fn text(&self) -> String {
        let mut rows = vec![["next", "cells", "adjustment"].map(String::from)];
        rows.extend(
            self.adjustments
                .iter()
                .map(|one| [one.next.into(), cells(one.cells), describe(&one.inputs)]),
        );
        format!("First inputs: {}\n{}", describe(&self.first_inputs), table(3, &rows))
    }
}

/// Describes inputs, as in `left and clockwise on frame 0, left on frame 5`.
fn describe(inputs: &[InputJson]) -> String {
    let taps =
        inputs.iter().map(|one| format!("{} on frame {}", one.buttons.join(" and "), one.tick));
    if inputs.is_empty() { "none".into() } else { taps.collect::<Vec<_>>().join(", ") }
}
