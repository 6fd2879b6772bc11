//! Named sets of features to train.

use lanefall_engine::Feature::{self, *};

use crate::names;

const DELLACHERIE: &[Feature] =
    &[LandingHeight, ErodedCells, RowTransitions, ColumnTransitions, Holes, CumulativeWells];

const BCTS: &[Feature] = &[
    LandingHeight,
    ErodedCells,
    RowTransitions,
    ColumnTransitions,
    Holes,
    CumulativeWells,
    HoleDepth,
    RowsWithHoles,
];

pub(super) const DT: &[Feature] = &[
    LandingHeight,
    ErodedCells,
    RowTransitions,
    ColumnTransitions,
    Holes,
    WellRuns,
    HoleDepth,
    RowsWithHoles,
    Diversity,
];

/// In the order of the authors' chromosome, which one-point crossover depends on.
pub(super) const KOTHUR: &[Feature] = &[
    Holes,
    MaxHeight,
    Lines,
    TotalHeight,
    Bumpiness,
    InnerRowTransitions,
    InnerColumnTransitions,
    WellCells,
];

const SETS: [(&str, &[Feature]); 5] = [
    ("dellacherie", DELLACHERIE),
    ("bcts", BCTS),
    ("dt", DT),
    ("kothur", KOTHUR),
    ("all", Feature::ALL),
];

/// Reads a comma-separated list of sets and features. One that comes again is kept once.
pub(crate) fn parse(list: &str) -> Result<Vec<Feature>, String> {
    let singles = Feature::ALL.iter().map(|one| (one.name(), std::slice::from_ref(one)));
    let table: Vec<_> = SETS.into_iter().chain(singles).collect();
    let mut features = Vec::new();
    for name in list.split(',') {
        for feature in names::look_up("feature or set", name, &table)? {
            if !features.contains(feature) {
                features.push(*feature);
            }
        }
    }
    Ok(features)
}

/// The text that [`parse`] reads as these features.
pub(super) fn describe(features: &[Feature]) -> String {
    // Not `all`, which grows from one release to the next.
    match SETS.iter().find(|&&(name, set)| set == features && name != "all") {
        Some((name, _)) => (*name).into(),
        None => features.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(","),
    }
}
