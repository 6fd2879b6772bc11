//! What it takes to store and to train the evaluators that are more than a weighted sum.

pub use crate::dense::{BUTTONS, CELLS, LEAST_SHIFT, MAX_LAYERS, MAX_WIDTH, write_layer};
pub use crate::learned::Kind;
use crate::learned::Learned;
pub use crate::surface::{MAX_TREES, Node, PREDICTORS, predictors};
use crate::{Evaluator, Feature, ImageError, Placement, Position, WIDTH, kernel};

/// Checks and borrows the parameters of an evaluator.
pub fn open(kind: Kind, bytes: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    kind.read(bytes).and_then(|evaluator| evaluator.check().map(|()| evaluator))
}

/// [`open`] without the checks that read every byte, for bytes that have passed them before.
pub fn reopen(kind: Kind, bytes: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    kind.read(bytes)
}

/// What a dense network with these inputs sees of one of a position's placements.
pub fn measure(
    position: &Position,
    placement: Placement,
    features: &[Feature],
) -> impl Iterator<Item = i16> {
    let ((played, columns), height) = (position.lock(placement), position.rules.height());
    features.iter().map(move |&feature| kernel::measure(feature, &columns, played, height) as i16)
}

/// What a surface model makes of some heights, each at most 32. Gives `None` for other evaluators.
pub fn surface_value(evaluator: &Evaluator<'_>, heights: [u8; WIDTH]) -> Option<i32> {
    let Some(Learned::Surface(surface)) = evaluator.learned else { return None };
    let mut value = [0];
    surface.add_values(&heights.map(|height| [height]), &mut value);
    Some(value[0])
}
