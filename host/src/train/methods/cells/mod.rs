//! What `conv` and `neat` share: their settings, and the games that give a network its fitness.

mod fitness;
mod settings;

pub(super) use fitness::Trial;
pub use settings::CellSettings;
pub(super) use settings::{adapt_defaults, check, set_defaults};
