//! Tells what would be lost if one agent replaced another in its file.

use std::path::Path;

use toml::{Table, Value};

use super::file::AgentFile;
use super::model::Model;
use crate::error::{InputError, invalid};
use crate::text;

impl AgentFile {
    /// Refuses a change in place that would drop one of this agent's models. This agent is the one at `path`,
    /// and `changed` is to replace it.
    ///
    /// A model may give way to a new one of its kind for the same speeds. So only the tables of `changed`
    /// matter, and it need not be trained yet.
    pub(crate) fn check_change_in_place(
        &self,
        changed: &Self,
        path: &Path,
    ) -> Result<(), InputError> {
        let (kept, mut dropped) = (changed.model_tables(), self.model_tables());
        dropped.retain(|table| !kept.contains(table));
        if dropped.is_empty() {
            return Ok(());
        }
        let (path, dropped) = (text::path(path), dropped.join("], ["));
        Err(invalid! { "replacing {path} would lose its [{dropped}]; choose another " [out] })
    }

    /// The full names of the tables that hold weights or a model, such as `level_19.network`.
    fn model_tables(&self) -> Vec<String> {
        fn within(table: &Table) -> Vec<String> {
            let is_model =
                |key| key == "weights" || Model::READERS.iter().any(|one| one.key == key);
            let names = table.iter().flat_map(|(key, value)| match value {
                // `[versus]` holds its network in a table of its own.
                Value::Table(inner) if is_model(key) && inner.contains_key("network") => {
                    vec![key.clone(), format!("{key}.network")]
                }
                _ if is_model(key) => vec![key.clone()],
                Value::Table(inner) if key != "provenance" => {
                    within(inner).iter().map(|name| format!("{key}.{name}")).collect()
                }
                _ => Vec::new(),
            });
            names.collect()
        }
        within(&self.to_string().parse().expect("an agent is written as TOML"))
    }
}
