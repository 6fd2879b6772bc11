//! Stores the settings that have the engine's types, in the form that their flags take.

use std::num::NonZeroU8;

use lanefall_engine::{Feature, Rules, Search};

use super::features as sets;
use crate::agent::rules::RuleFlags;
use crate::agent::{LOOKAHEADS, lookahead_name};
use crate::{AgentFile, names};

/// Makes a module for `#[serde(with)]` from two conversions: to the stored type, and back from it.
macro_rules! stored_as {
    ($module:ident: $type:ty => $stored:ty, $to:expr, $from:expr) => {
        pub(crate) mod $module {
            use serde::de::Error;
            use serde::{Deserialize, Deserializer, Serialize, Serializer};

            use super::*;

            pub fn serialize<S: Serializer>(value: &$type, to: S) -> Result<S::Ok, S::Error> {
                let convert: fn(&$type) -> $stored = $to;
                convert(value).serialize(to)
            }

            pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<$type, D::Error> {
                let convert: fn($stored) -> Result<$type, String> = $from;
                convert(<$stored>::deserialize(from)?).map_err(D::Error::custom)
            }
        }
    };
}

type Features = Vec<Feature>;

#[derive(serde::Serialize, serde::Deserialize)]
struct SearchFlags {
    depth: u8,
    lookahead: String,
    beam: Option<NonZeroU8>,
}

stored_as!(features: Features => String, |list| sets::describe(list), |text| {
    // A run that tunes the terms of versus play has no features.
    if text.is_empty() {
        return Ok(Vec::new());
    }
    sets::parse_features(&text).map_err(|error| error.to_string())
});

stored_as!(rules: Rules => RuleFlags, |&rules| RuleFlags::of(rules), |flags| flags.over(Rules::default()));

stored_as!(agent: AgentFile => String, AgentFile::to_string, |text| {
    AgentFile::parse(&text, "the stored agent").map_err(|error| error.to_string())
});

stored_as!(
    search: Search => SearchFlags,
    |search| SearchFlags {
        depth: search.depth(),
        lookahead: lookahead_name(search.lookahead()).into(),
        beam: search.beam(),
    },
    |flags| {
        let search = Search::to_depth(flags.depth).map_err(|error| error.to_string())?;
        let lookahead = names::look_up("lookahead", &flags.lookahead, &LOOKAHEADS)?;
        Ok(search.with_lookahead(lookahead).with_beam(flags.beam))
    }
);

/// Reads an optional number of seconds. A plain `f64` in a flattened struct cannot be read once any
/// crate in the program turns on `serde_json`'s feature `arbitrary_precision`, but a `Number` can.
pub(super) fn seconds<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let number: Option<serde_json::Number> = serde::Deserialize::deserialize(from)?;
    Ok(number.and_then(|number| number.as_f64()))
}
