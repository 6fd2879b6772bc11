//! The settings of fitted value iteration.

use lanefall_engine::RuleSet;
use lanefall_engine::unstable::network::{BLOCK, Header, MAX_WIDTH, is_width};

use super::continuation::{self, StoredLayer};
use super::target::TETRISES_LOST;
use super::versus;
use crate::agent::NetworkTable;
use crate::agent::rules::RuleOptions;
use crate::error::{InputError, Message, message};
use crate::options::{Options, only, settings, within};
use crate::train::settings::{Objective, Settings, features};

settings! {
    /// The settings of [`Method::Value`](crate::train::Method::Value). One that is `None` gets the default of
    /// the objective.
    pub struct ValueSettings under "Method" {
        /// The network's set of inputs. Set 1 is several times weaker, but fits a micro:bit
        pub inputs: u8 = 2 => within(1..=2),
        /// Hidden units
        pub width: u16 = 64 => only(
            format!("a multiple of {BLOCK}, up to {MAX_WIDTH}"),
            |&width| is_width(width),
        ),
        /// Boards that a generation learns from
        pub boards: u64 = 500_000 => within(1..=1 << 40),
        /// Evaluate only the placements that come within this of the best, by the weights of the starting
        /// agent, or else of dt10 or versus-terms
        pub margin: Option<f64> = None => within(0.0..=1e12),
        /// For score or attack, the tetrises that losing a game costs; with less, the agent risks more
        pub loss_cost: Option<f64> = None => within(1.0..=32.0),
        /// The generations at which the learning rate reaches zero before the last, with commas between
        pub decay: Vec<u32> = Vec::new() => only(
            "generations in rising order, such as 20,30",
            |ends: &Vec<u32>| ends.first() != Some(&0) && ends.is_sorted_by(|a, b| a < b),
        ),
        /// Start a new network, even if the starting agent has one to go on from
        pub fresh_network: bool = false,
        /// Under nes, add the network to the starting agent, for this speed in rows per tap and those above it
        pub add_speed: bool = false,
    }
}

impl ValueSettings {
    /// The generation at which the learning rate will next reach zero, seen from `generation`.
    pub(super) fn decay_end(&self, generation: u32, planned: Option<u32>) -> u32 {
        self.decay.iter().copied().find(|&end| end > generation).or(planned).unwrap_or(u32::MAX)
    }

    /// Adds the `planned` end of the run to `decay`, so that the number of generations can change
    /// without changing the learning rate of any that were planned.
    pub(crate) fn pin_decay(&mut self, planned: Option<u32>) {
        let last = self.decay.last().copied();
        self.decay.extend(planned.filter(|&end| Some(end) > last));
    }
}

pub(in crate::train::methods) fn set_defaults(settings: &mut Settings) {
    (settings.generations, settings.value.loss_cost) = (Some(20), Some(TETRISES_LOST));
    if settings.objective == Objective::Attack {
        return versus::set_defaults(settings);
    }
    settings.features = features::DT.into();
    // The shortlist's weights were tuned for survival, and would drop placements that score well. So for
    // the score, the margin is wide enough to let every placement through.
    settings.value.margin = Some(if settings.objective == Objective::Lines { 16.0 } else { 1e6 });
}

/// Changes the defaults to those that the starting agent's network was trained with, unless what
/// is `given` rules out going on from that network.
pub(in crate::train::methods) fn adapt_defaults(
    settings: &mut Settings,
    given: &Options,
    stated: &RuleOptions,
) {
    if settings.objective == Objective::Attack {
        return versus::adapt_defaults(settings, given);
    }
    let Some(&NetworkTable { inputs, height, width, margin, .. }) =
        continuation::network_for(settings)
    else {
        return;
    };
    let own = &settings.value;
    if own.fresh_network
        || given.has("width") && own.width != width
        || given.has("inputs") && own.inputs != inputs
    {
        return;
    }
    if stated.height.is_none() {
        settings.rules = settings.rules.with_height(height).unwrap_or(settings.rules);
    }
    if settings.rules.height().min(Header::MAX_HEIGHT) == height {
        (settings.value.inputs, settings.value.width, settings.value.margin) =
            (inputs, width, Some(margin));
    }
}

/// The starting agent's network, if the run goes on from it.
pub(crate) fn starting_network(settings: &Settings) -> Option<StoredLayer<'_>> {
    let ValueSettings { inputs, width, fresh_network, .. } = settings.value;
    let sight = (inputs, settings.rules.height().min(Header::MAX_HEIGHT));
    let layer = match settings.objective {
        Objective::Attack => versus::starting_layer(settings),
        _ => continuation::network_for(settings)
            .filter(|network| (network.inputs, network.height) == sight)
            .map(StoredLayer::of),
    };
    layer.filter(|layer| !fresh_network && layer.width == width)
}

/// The settings of the method that this run has no use for, each with the rest of a sentence that says why.
pub(crate) fn unused(settings: &Settings) -> Vec<(&'static str, Message)> {
    let score = message!([objective = "score"] ", under rules that have a score, or for " [objective = "attack"]);
    let is_attack = settings.objective == Objective::Attack;
    let own_inputs =
        || message!("is not for " [objective = "attack"] ", whose network has inputs of its own");
    let all = [
        ("loss_cost", settings.objective == Objective::Lines, message! { "is for " (score) }),
        ("inputs", is_attack, own_inputs()),
        ("features", is_attack, own_inputs()),
        ("fresh_network", settings.from.is_none(), message! { "needs " [from] }),
        ("add_speed", settings.from.is_none(), message! { "needs " [from] }),
        ("add_speed", settings.rules.set() != RuleSet::Nes, message!("is for the `nes` rules")),
    ];
    all.into_iter().filter(|one| one.1).map(|(name, _, reason)| (name, reason)).collect()
}

pub(in crate::train::methods) fn check(settings: &Settings) -> Result<(), InputError> {
    if let Some(from) = settings.from.as_ref().filter(|_| settings.value.add_speed) {
        from.agent.check_room_for(settings.speed())?;
    }
    match settings.objective {
        Objective::Attack => versus::check(settings),
        _ => settings.check_starting_weights(),
    }
}
