//! Names as people type them.

use lanefall_engine::{Feature, Spin};

/// Folds away the differences that never matter: letter case, and hyphens or spaces for
/// underscores.
pub(crate) fn fold(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

/// Says that `name` is no valid `kind` of thing, and which of `valid` it is nearest to.
pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> String {
    let valid: Vec<_> = valid.into_iter().collect();
    let shown = crate::text::excerpt(name);
    let likeness = |other: &str| strsim::jaro_winkler(&fold(&shown), &fold(other));
    let nearest = valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    format!("unknown {kind} `{shown}`{hint} (valid: {})", valid.join(", "))
}

/// Finds the entry of `table` that `name` means.
pub(crate) fn look_up<T: Copy>(kind: &str, name: &str, table: &[(&str, T)]) -> Result<T, String> {
    let folded = fold(name);
    let found = table.iter().find(|(valid, _)| fold(valid) == folded);
    found.map(|&(_, value)| value).ok_or_else(|| unknown(kind, name, table.iter().map(|e| e.0)))
}

pub(crate) fn feature(name: &str) -> Result<Feature, String> {
    let table: Vec<_> = Feature::ALL.iter().map(|&feature| (feature.name(), feature)).collect();
    look_up("feature", name, &table)
}

pub(crate) fn spin(spin: Spin) -> &'static str {
    ["none", "mini", "full"][spin as usize]
}
