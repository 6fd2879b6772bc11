//! The kinds of model that an agent file can hold beside a plain weighted sum.
//!
//! Each kind is one TOML table. To add a kind, write a file in this folder whose type implements
//! [`ModelTable`], and add its `mod` line and its entry in the list below. Reading, writing, images
//! and the command line then all know it.

pub(super) mod buttons;
pub(super) mod conv;
pub(super) mod dense;
pub(crate) mod graph;
pub(super) mod layer;
pub(super) mod neat;
pub(super) mod network;
pub(super) mod surface;
mod table;
pub(super) mod versus;
pub(super) mod windows;

use lanefall_engine::unstable::learned::Kind;
use serde::Serialize;

use super::entry::{Entry, ParseError};
pub(super) use table::{Encoded, ModelTable};

/// How to read one kind of model from an agent file.
pub(super) struct ModelReader {
    /// The key of the model's table.
    pub key: &'static str,
    /// Whether the model needs a `[weights]` table beside it.
    pub needs_weights: bool,
    pub read: fn(&Entry<'_>) -> Result<Model, ParseError>,
}

impl ModelReader {
    /// Whether a `[weights]` table may stand beside the model.
    pub fn allows_weights(&self) -> bool {
        self.needs_weights || self.key == "surface"
    }
}

macro_rules! models {
    ($($variant:ident($table:ty) { key: $key:literal, needs_weights: $needs:literal },)*) => {
        /// A model of any kind. It is serialised as a table under its key.
        #[derive(Clone, Debug, Serialize)]
        pub(crate) enum Model {
            $(#[serde(rename = $key)] $variant($table),)*
        }

        impl Model {
            pub(super) const READERS: &[ModelReader] = &[$(ModelReader {
                key: $key,
                needs_weights: $needs,
                read: |entry| entry.read_table().map(Self::$variant),
            },)*];

            /// The key of the model's table.
            pub(crate) fn key(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $key,)*
                }
            }

            pub(super) fn table(&self) -> &dyn ModelTable {
                match self {
                    $(Self::$variant(table) => table,)*
                }
            }
        }
    };
}

models! {
    Network(network::NetworkTable) { key: "network", needs_weights: true },
    Dense(dense::DenseTable) { key: "dense", needs_weights: false },
    Surface(surface::SurfaceTable) { key: "surface", needs_weights: false },
    Buttons(buttons::ButtonsTable) { key: "buttons", needs_weights: false },
    Versus(versus::VersusTable) { key: "versus", needs_weights: false },
    Conv(conv::ConvTable) { key: "conv", needs_weights: false },
    Neat(neat::NeatTable) { key: "neat", needs_weights: false },
}

impl Model {
    /// Whether the model is a value network behind a filter.
    pub(crate) fn is_value_network(&self) -> bool {
        matches!(self.table().kind(), Kind::Network | Kind::VersusNetwork)
    }

    /// Whether the model presses buttons, rather than giving values to placements.
    pub(crate) fn presses_buttons(&self) -> bool {
        matches!(self.table().kind(), Kind::Buttons | Kind::WindowButtons)
    }
}
