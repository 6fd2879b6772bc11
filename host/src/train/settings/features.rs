//! Named sets of features to train.

use lanefall_engine::Feature::{self, *};

use crate::error::InputError;
use crate::names;
use crate::options::Value;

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

pub(crate) const DT: &[Feature] = &[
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

/// The features of Kothur et al., in the order of their chromosome, which one-point crossover
/// depends on.
pub(crate) const KOTHUR: &[Feature] = &[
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
pub(crate) const DQN: &[Feature] = &[Lines, Holes, Bumpiness, TotalHeight];

/// The features that describe the shape of the surface, for use beside [`DT`].
pub(crate) const SURFACE: &[Feature] = &[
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

/// The features that playing for tetrises needs beside [`DT`].
pub(crate) const SCORING: &[Feature] =
    &[Burns, Tetris, WellBlocks, ReadyRows, TetrisReady, StackBumpiness, StackWells, MaxHeight];

/// The features that tell whether a piece can reach the sides at NES speed.
pub(crate) const SIDES: &[Feature] = &[LeftOutOfReach, RightOutOfReach];

const SETS: [(&str, &[Feature]); 10] = [
    ("dellacherie", DELLACHERIE),
    ("bcts", BCTS),
    ("dt", DT),
    ("kothur", KOTHUR),
    ("dqn", DQN),
    ("surface", SURFACE),
    ("scoring", SCORING),
    ("sides", SIDES),
    ("heights", Feature::HEIGHTS),
    ("all", Feature::ALL),
];

/// Reads a list of features and sets of them with commas between, as `--features` takes it. A feature
/// that the list repeats is kept once.
///
/// The sets are `dt`, `bcts`, `dellacherie`, `kothur`, `dqn`, `surface`, `scoring`, `sides`, `heights` and `all`.
///
/// ```
/// assert_eq!(lanefall::train::parse_features("dellacherie,holes,bumpiness")?.len(), 7);
/// # Ok::<(), lanefall::Error>(())
/// ```
pub fn parse_features(list: &str) -> Result<Vec<Feature>, InputError> {
    let table: Vec<_> = feature_sets().collect();
    let sets: Result<Vec<_>, _> =
        list.split(',').map(|name| names::look_up("feature or set", name, &table)).collect();
    Ok(without_repeats(&sets?.concat()))
}

/// Every name that a list of features may hold, with the features that it stands for.
fn feature_sets() -> impl Iterator<Item = (&'static str, &'static [Feature])> {
    let singles = Feature::ALL.iter().map(|one| (one.name(), std::slice::from_ref(one)));
    SETS.into_iter().chain(singles)
}

/// Keeps the first occurrence of each feature.
fn without_repeats(features: &[Feature]) -> Vec<Feature> {
    let mut kept = Vec::new();
    for feature in features {
        if !kept.contains(feature) {
            kept.push(*feature);
        }
    }
    kept
}

/// Writes features as a list that [`parse_features`] reads back, with the names of sets where they
/// fit.
fn describe(features: &[Feature]) -> String {
    let (mut names, mut rest) = (Vec::new(), features);
    while let Some(first) = rest.first() {
        // The name `all` is never written, because that set grows from one release to the next.
        let set = SETS.iter().find(|&&(name, set)| rest.starts_with(set) && name != "all");
        let (name, count) = set.map_or((first.name(), 1), |&(name, set)| (name, set.len()));
        names.push(name);
        rest = &rest[count..];
    }
    names.join(",")
}

/// What stands for no features at all. An optimiser then tunes the terms of versus play.
const TERMS: &str = "terms";

impl Value for Vec<Feature> {
    const PLACEHOLDER: Option<&str> = Some("LIST");

    fn parse(text: &str) -> Result<Self, InputError> {
        if text == TERMS { Ok(Vec::new()) } else { parse_features(text) }
    }

    fn text(&self) -> String {
        if self.is_empty() { TERMS.into() } else { describe(self) }
    }
}
