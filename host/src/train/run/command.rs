//! Writes the settings of a run as the command-line flags that would give them.

use lanefall_engine::{RuleSet, Search};
use serde_json::{Map, Value};

use crate::text::shell_word;
use crate::train::methods::{RunSettings, default_rule_set};
use crate::train::settings::{Method, Objective};

impl RunSettings {
    /// The name and the value of each flag, with groups of settings flattened.
    fn flags(&self) -> Map<String, Value> {
        let fields = serde_json::to_value(self).and_then(serde_json::from_value);
        let fields: Map<_, _> = fields.expect("settings are plain data");
        let ungrouped = |(name, value): (String, _)| match value {
            Value::Object(group) if name != "from" => group,
            value => Map::from_iter([(name, value)]),
        };
        fields.into_iter().flat_map(ungrouped).collect()
    }

    /// Names the first setting in which these differ from those of a stored run.
    pub(crate) fn difference(&self, stored: &Self) -> Option<String> {
        if self.shared.starting_network().is_none()
            && stored.shared.starting_network().is_some()
            && self.suitable_network().is_some()
        {
            return Some("--fresh-network was not given, and is now given".into());
        }
        let stored = stored.flags();
        // Starting agents are compared by their contents, so the file may have moved.
        let contents = |value: &Value| value.get("agent").unwrap_or(value).clone();
        let (flag, value) = self
            .flags()
            .into_iter()
            .find(|(flag, value)| stored.get(flag).map(contents) != Some(contents(value)))?;
        let [old, new] = [stored.get(&flag).unwrap_or(&Value::Null), &value]
            .map(|v| argument(v).unwrap_or_else(|| "not given".into()));
        Some(match flag.as_str() {
            "method" => format!("the method was {old}, and is now {new}"),
            "from" if old == new => format!("the agent {old} of --from has changed"),
            _ => format!("--{flag} was {old}, and is now {new}"),
        })
    }

    /// The command that repeats the first `generations` of this run. It spells out every setting,
    /// so that it still does so if a later release changes a default.
    pub(super) fn command(&self, generations: u32) -> String {
        let (shared, mut repeat) = (&self.shared, self.clone());
        if shared.method() == Method::Value && shared.generations > Some(generations) {
            // The learning rate fell toward the planned end of the run, which was never reached.
            repeat.shared.pin_decay();
        }
        repeat.shared.generations = Some(generations);
        repeat.shared.time = None;
        let mut flags = repeat.flags();
        if shared.from.is_some() && shared.search.beam().is_none() {
            // Without `--beam 0`, the command would take the beam of the starting agent.
            flags.insert("beam".into(), 0.into());
        }
        let implied_set = shared.from.as_ref().map(|from| from.agent.rules().set());
        if shared.rules.set() != implied_set.unwrap_or(default_rule_set(shared.method(), &[])) {
            // The stored flags never name `classic`, but this run would default to another set.
            flags.insert("rules".into(), shared.rules.set().name().into());
        }
        if shared.objective == Objective::Attack {
            // This objective has a preview and a beam of its own, which the stored flags may not name.
            flags.insert("preview".into(), shared.rules.preview().into());
            flags.insert("beam".into(), shared.search.beam().map_or(0, u8::from).into());
        }
        if shared.starting_network().is_none() && self.suitable_network().is_some() {
            flags.insert("fresh-network".into(), true.into());
        }
        // A greedy agent has no use for these settings, but its file keeps them.
        let searches = shared.search != Search::GREEDY
            || shared.keep_surface
            || shared.objective == Objective::Attack
            || shared.from.as_ref().is_some_and(|from| from.agent.search != Search::GREEDY);
        flags.retain(|flag, _| match flag.as_str() {
            "population" => shared.method().has_population(),
            "features" | "objective" if !shared.method().uses_features() => false,
            "depth" => shared.method().uses_features() || searches,
            "features" => !shared.trains_terms(),
            "objective" => shared.rules.set() != RuleSet::Classic,
            "lookahead" | "beam" => searches,
            _ => true,
        });
        let word = |(flag, value): (&String, _)| match flag.as_str() {
            "method" => argument(value),
            _ if value.is_boolean() => argument(value).map(|_| format!("--{flag}")),
            _ => argument(value).map(|value| {
                // After a space, a value that begins with a dash would be taken for a flag.
                let separator = if value.starts_with('-') { '=' } else { ' ' };
                format!("--{flag}{separator}{}", shell_word(&value))
            }),
        };
        format!("lanefall train {}", flags.iter().filter_map(word).collect::<Vec<_>>().join(" "))
    }
}

/// The value of a setting as it is typed, or `None` if the setting is not given.
fn argument(value: &Value) -> Option<String> {
    match value.get("name").unwrap_or(value) {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some("given".into()),
        Value::String(text) => Some(text.clone()),
        Value::Array(list) => Some(list.iter().filter_map(argument).collect::<Vec<_>>().join(",")),
        other => Some(other.to_string()),
    }
}
