//! Converts the files of a run from format 1 to format 2.
//!
//! Format 1 left out a setting that had its default of the time, and kept the settings in several groups. So
//! this file holds those defaults, and must give a value to any later setting whose default would change such a run.

use serde_json::{Map, Value, json};

use crate::agent::rules::RuleOptions;
use crate::options::{Group, Options};

/// Converts the contents of `settings.json`, of `checkpoint.json`, or of the web page's stored run.
/// It returns `None` for contents that are none of those.
pub(super) fn from_format_1(mut contents: Value) -> Option<Value> {
    let Some(trainer) =
        ["/trainer", "/state/trainer"].into_iter().find(|&at| contents.pointer(at).is_some())
    else {
        return settings(contents.as_object()?);
    };
    let trainer = contents.pointer_mut(trainer)?;
    trainer["settings"] = settings(trainer.get("settings")?.as_object()?)?;
    if let Some(value) = trainer.pointer_mut("/learner/value") {
        rename(value, "explorers", "actors")?;
        let model = value.get_mut("model")?;
        rename(model, "start", "adam")?;
        model.as_object_mut()?.entry("inputs").or_insert(1.into());
    }
    if let Some(particles) = trainer.pointer_mut("/learner/evolution/optimiser/pso/particles") {
        particles
            .as_array_mut()?
            .iter_mut()
            .try_for_each(|one| rename(one, "memory", "personal_best"))?;
    }
    if let Some(cmaes) = trainer.pointer_mut("/learner/evolution/optimiser/cmaes") {
        rename(cmaes, "own", "settings")?;
    }
    Some(contents)
}

fn rename(object: &mut Value, old: &str, new: &str) -> Option<()> {
    let value = object.as_object_mut()?.remove(old)?;
    object[new] = value;
    Some(())
}

fn settings(old: &Map<String, Value>) -> Option<Value> {
    let mut flat = old.clone();
    let from = flat.remove("from")?;
    let rules = Options::of_json(flat.remove("rules")?.as_object()?);
    for group in ["search", "value", "cmaes", "dqn", "neuro", "cells", "conv", "neat"] {
        if let Some(Value::Object(fields)) = flat.remove(group) {
            flat.extend(fields);
        }
    }
    let left_out = [
        ("generations", "none"),
        ("max_pieces", "none"),
        ("max_lines", "none"),
        ("beam", "0"),
        ("keep_surface", "false"),
        ("splitting", "false"),
    ];
    let mut options = Options::from_iter(left_out);
    if old.get("value").is_some_and(Value::is_object) {
        options.set("inputs", 1);
        options.set("fresh_network", from.is_object() && from["keeps_network"] != true);
    }
    options = options
        .and(&Options::of_json(&flat))
        .and(&RuleOptions::of_format_1(&rules).ok()?.options());
    if let Some((method, preset)) = old.get("method")?.as_str()?.split_once(" --preset ") {
        options.set("method", method);
        options.set("preset", preset);
    }
    if options.get("features") == Some("") {
        options.set("features", "terms");
    }
    if options.get("population") == Some("1") {
        options.take("population");
    }
    Some(json!({ "options": options, "from": from }))
}
