//! Explains an agent's best placements to a visitor of the page, with reasons that add up.
//!
//! An agent's values have no unit that a person knows, so they become *points*. Before any lookahead, the position's
//! average placement has 0 points, and the one that looks best has 100.

use lanefall_engine::unstable::{contributions, network_value};
use lanefall_engine::{Backend, Placement, Position, Ranked, Search};
use serde::Serialize;

use crate::AgentFile;
use crate::agent::Model;

/// The points of the placement that looks best.
const BEST: f64 = 100.0;

/// The points that a certain loss costs.
const LOSS: f64 = 1000.0;

/// One part of a placement's points.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    name: String,
    /// The size of a feature after the placement, or the probability of a loss.
    measure: Option<f64>,
    points: f64,
}

/// A placement, and the reasons for its points.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The placement.
    #[serde(skip)]
    pub placement: Placement,
    /// The sum of all the reasons.
    points: f64,
    features: Vec<Reason>,
    /// What the decision adds to the features, such as a network or a lookahead.
    stages: Vec<Reason>,
}

impl Explanation {
    fn add_stage(&mut self, name: &str, measure: Option<f64>, points: f64) {
        self.points += points;
        self.stages.push(Reason { name: name.into(), measure, points });
    }
}

/// How an agent values each placement of a position before it looks ahead, in the engine's units.
struct Glance {
    /// Each placement, with the value that the agent ranks it by, and with its model's value. The two differ only off the
    /// shortlist of a value network.
    values: Vec<(Placement, f64, f64)>,
    mean: f64,
    points_per_unit: f64,
}

impl Glance {
    fn new(file: &AgentFile, position: &Position) -> Self {
        let evaluator = file.evaluator_in(position).borrowed();
        let with_model = |Ranked { placement, value, .. }| {
            (
                placement,
                value,
                network_value(&evaluator, position, placement).map_or(value, f64::from),
            )
        };
        let values =
            Vec::from_iter(file.agent().with_search(Search::GREEDY).rank(position).map(with_model));
        let mean = values.iter().map(|one| one.2).sum::<f64>() / values.len() as f64;
        let spread = values.iter().fold(0.0, |most: f64, one| most.max(one.2 - mean));
        Self { values, mean, points_per_unit: if spread > 0.0 { BEST / spread } else { 0.0 } }
    }

    /// The model's value of a placement, and whether the agent asks the model about it.
    fn value_of(&self, placement: Placement) -> (f64, bool) {
        let found = self.values.iter().find(|one| one.0 == placement);
        found.map_or((self.mean, false), |&(_, ranked, own)| (own, ranked == own))
    }
}

/// Explains up to `most` of the best placements of a position, best first. No placement has more points than one
/// that the agent prefers.
pub fn explain(file: &AgentFile, position: &Position, most: usize) -> Vec<Explanation> {
    let (glance, evaluator) = (Glance::new(file, position), file.evaluator_in(position));
    // The features of a value network's shortlist are in units of their own.
    let filter = evaluator.filter().map(AgentFile::of);
    let weigher = filter.as_ref().unwrap_or(file);
    let points_per_gain = filter
        .as_ref()
        .map_or(glance.points_per_unit, |one| Glance::new(one, position).points_per_unit);
    let rest = evaluator.model().map(|model| match model {
        Model::Versus(table) if table.network.is_none() => "other features",
        Model::Surface(_) => "surface model",
        Model::Network(_)
        | Model::Versus(_)
        | Model::Dense(_)
        | Model::Buttons(_)
        | Model::Conv(_)
        | Model::Neat(_) => "network",
    });

    let mut best = file.rank_all(Backend::detect(), position);
    best.truncate(most);
    // A lookahead adds the value of the later moves to every placement, so only its differences mean something.
    let foresight = |&(one, depth): &(Ranked, u8)| {
        (depth > 1 && one.risk == 0.0).then(|| one.value - glance.value_of(one.placement).0)
    };
    let foreseen = Vec::from_iter(best.iter().filter_map(foresight));
    let usual = foreseen.iter().sum::<f64>() / foreseen.len() as f64;

    let mut ceiling = f64::INFINITY;
    let explanation = |ranked: &(Ranked, u8)| {
        let (Ranked { placement, risk, .. }, depth) = *ranked;
        let features =
            Vec::from_iter(contributions(&weigher.agent(), position, placement).map(|one| {
                Reason {
                    name: one.name.to_string(),
                    measure: Some(one.value),
                    points: one.gain * points_per_gain,
                }
            }));
        let points = features.iter().map(|one| one.points).sum();
        let mut this = Explanation { placement, points, features, stages: Vec::new() };
        let (value, is_shortlisted) = glance.value_of(placement);
        if let Some(name) = rest {
            this.add_stage(name, None, (value - glance.mean) * glance.points_per_unit - points);
        }
        let shortfall = (ceiling - 1.0 - this.points).min(0.0);
        if let Some(gain) = foresight(ranked) {
            this.add_stage("lookahead", None, (gain - usual) * glance.points_per_unit);
        } else if risk > 0.0 {
            this.add_stage("risk of losing", Some(risk), shortfall.min(-LOSS * risk));
        } else if shortfall < 0.0 && (depth < file.search().depth() || !is_shortlisted) {
            this.add_stage("ruled out early", None, shortfall);
        }
        ceiling = this.points;
        this
    };
    best.iter().map(explanation).collect()
}
