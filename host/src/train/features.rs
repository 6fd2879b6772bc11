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

/// The inputs of the published deep Q-network.
pub(super) const DQN: &[Feature] = &[Lines, Holes, Bumpiness, TotalHeight];

/// What the shape of the surface adds to [`DT`].
const SURFACE: &[Feature] = &[
    FitsO,
    FitsSz,
    FitsT,
    FitsLj,
    Steps1,
    Steps2,
    Steps3,
    Steps4,
    EdgesBelow1,
    EdgesBelow2,
    EdgesBelow3,
    EdgesAbove1,
    EdgesAbove2,
    EdgesAbove3,
];

/// What playing for tetrises adds to [`DT`].
pub(super) const SCORING: &[Feature] =
    &[Burns, Tetris, WellBlocks, ReadyRows, TetrisReady, StackBumpiness, StackWells, MaxHeight];

/// Whether the sides can be reached at NES speed.
pub(super) const SIDES: &[Feature] = &[LeftOutOfReach, RightOutOfReach];

const SETS: [(&str, &[Feature]); 9] = [
    ("dellacherie", DELLACHERIE),
    ("bcts", BCTS),
    ("dt", DT),
    ("kothur", KOTHUR),
    ("dqn", DQN),
    ("surface", SURFACE),
    ("scoring", SCORING),
    ("sides", SIDES),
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
    let (mut names, mut rest) = (Vec::new(), features);
    while let Some(first) = rest.first() {
        // Not `all`, which grows from one release to the next.
        let set = SETS.iter().find(|&&(name, set)| rest.starts_with(set) && name != "all");
        let (name, count) = set.map_or((first.name(), 1), |&(name, set)| (name, set.len()));
        names.push(name);
        rest = &rest[count..];
    }
    names.join(",")
}
