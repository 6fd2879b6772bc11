//! Settings, spelled as the flags that would give them.

use lanefall_engine::RuleSet;
use serde_json::{Map, Value};

use super::Settings;

impl Settings {
    /// Each flag and its value, out of its group.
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
    pub(super) fn difference(&self, stored: &Self) -> Option<String> {
        let stored = stored.flags();
        // The same agent by another path is the same start.
        let essence = |value: &Value| value.get("agent").unwrap_or(value).clone();
        let (flag, value) = self
            .flags()
            .into_iter()
            .find(|(flag, value)| stored.get(flag).map(essence) != Some(essence(value)))?;
        let [old, new] = [stored.get(&flag).unwrap_or(&Value::Null), &value]
            .map(|v| argument(v).unwrap_or_else(|| "not given".into()));
        Some(match flag.as_str() {
            "method" => format!("the method was {old}, and is now {new}"),
            "from" if old == new => format!("the agent {old} of --from has changed"),
            _ => format!("--{flag} was {old}, and is now {new}"),
        })
    }

    /// The command that gets as far as these settings did in some `generations`, whatever later
    /// releases take as defaults.
    pub(super) fn command(&self, generations: u32) -> String {
        // A network's learning rate depends on how many generations are to come.
        let generations = self.generations.filter(|_| self.value.is_some()).unwrap_or(generations);
        let mut flags = Self { generations: Some(generations), time: None, ..self.clone() }.flags();
        if self.from.is_some() && self.search.beam().is_none() {
            // Or the run would take that agent's.
            flags.insert("beam".into(), 0.into());
        }
        flags.retain(|flag, _| match flag.as_str() {
            "population" => self.method.has_population(),
            "features" | "objective" | "depth" if self.neuro.is_some() => false,
            "objective" => self.rules.set() != RuleSet::Classic,
            "lookahead" | "beam" => self.search.depth() > 1,
            _ => true,
        });
        let word = |(flag, value): (&String, _)| match flag.as_str() {
            "method" => argument(value),
            _ if value.is_boolean() => argument(value).map(|_| format!("--{flag}")),
            _ => argument(value).map(|value| format!("--{flag} {}", shell_word(&value))),
        };
        format!("lanefall train {}", flags.iter().filter_map(word).collect::<Vec<_>>().join(" "))
    }
}

/// A setting as it is typed, if it is set.
fn argument(value: &Value) -> Option<String> {
    match value.get("name").unwrap_or(value) {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some("given".into()),
        Value::String(text) => Some(text.clone()),
        Value::Array(list) => Some(list.iter().filter_map(argument).collect::<Vec<_>>().join(",")),
        other => Some(other.to_string()),
    }
}

fn shell_word(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || "_-.,/".contains(c)) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
