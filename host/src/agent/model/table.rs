//! What the host needs to know about each kind of model.

use lanefall_engine::unstable::learned::Kind;
use lanefall_engine::{Feature, ImageError};

use crate::error::InputError;

/// The table of an agent file that holds one kind of model.
///
/// Where a method takes `weights`, they are those of the `[weights]` table beside the model, and are
/// empty for a kind that needs none.
pub(in crate::agent) trait ModelTable {
    /// The engine's kind of evaluator for this model.
    fn kind(&self) -> Kind;

    /// The model as the bytes that the engine reads. An error that begins with a key of the table in
    /// backticks is reported at that key's line.
    fn parameters(&self, weights: &[(Feature, f64)]) -> Result<Vec<u8>, InputError>;

    /// What 1 in the engine's integer values is worth in the units of the file.
    fn unit(&self) -> f64;

    /// The model and the weights beside it, in the form that the engine takes.
    fn encode(&self, weights: &[(Feature, f64)]) -> Result<Encoded, InputError> {
        Ok(Encoded { kind: self.kind(), unit: self.unit(), parameters: self.parameters(weights)? })
    }

    /// The features that the model's values depend on, which `suggest` shows.
    fn features(&self, weights: &[(Feature, f64)]) -> Vec<Feature>;

    /// The message for the user when the engine refuses the [`parameters`](Self::parameters).
    fn explain(&self, error: ImageError) -> String {
        error.to_string()
    }
}

/// An evaluator in the form that the engine takes.
pub(in crate::agent) struct Encoded {
    pub kind: Kind,
    /// What 1 in the engine's integer values is worth in the units of the file.
    pub unit: f64,
    pub parameters: Vec<u8>,
}

/// Checks the `unit` key of a table.
pub(super) fn check_unit(unit: f64) -> Result<(), InputError> {
    (unit > 0.0 && unit.is_finite())
        .then_some(())
        .ok_or(InputError::invalid("`unit` must be above zero"))
}
