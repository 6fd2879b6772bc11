//! The settings that only some methods have. Their defaults and ranges are with those methods.

use std::fmt::Display;
use std::ops::RangeInclusive;

use lanefall_engine::unstable::learned::{MAX_LAYERS, MAX_WIDTH};

use super::error::{SettingsError, in_range};
use super::method::Method;
use crate::agent::NetworkOutput;

/// A setting that only some methods have, with its value. Other methods refuse it.
///
/// ```
/// use lanefall::train::{Hyperparameter, Method, Training};
///
/// let rate = Hyperparameter::LearningRate(0.01);
/// assert!(Training::new(Method::Dqn).with(rate.clone()).settings().is_ok());
/// assert!(Training::new(Method::Ga).with(rate).settings().is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hyperparameter {
    /// For `cmaes`: how far each generation moves the covariance toward the identity, from 0 to 1.
    Smoothing(f64),
    /// For `value`: the number of hidden units, a multiple of 16.
    Width(u64),
    /// For `value`: the number of boards that a generation learns from.
    Boards(u64),
    /// For `value`: the network evaluates only the placements whose weighted sum is within this
    /// margin of the best.
    Margin(f64),
    /// For `value`: the generations at which the learning rate reaches zero, in rising order. After the
    /// last of them it reaches zero at the end of the run. This repeats a run that was extended or
    /// cut short.
    Decay(Vec<u64>),
    /// For `value`: starts a new network, even if the starting agent has one to go on from.
    FreshNetwork,
    /// For `dqn` and `neuro`: the number of units in each hidden layer.
    Layers(Vec<u64>),
    /// For `dqn`: the number of games that a generation learns from.
    Episodes(u64),
    /// For `dqn`: the number of batches that are learned after each episode.
    Updates(u64),
    /// For `dqn`: the number of moves in a batch.
    Batch(u64),
    /// For `dqn`: the number of moves that the replay buffer holds.
    Replay(u64),
    /// For `dqn`: the learning rate of Adam.
    LearningRate(f64),
    /// For `dqn`: the discount factor γ.
    Discount(f64),
    /// For `dqn`: epsilon, the probability of a random move, in the first episode.
    Exploration(f64),
    /// For `dqn`: epsilon from episode 1,500 on.
    FinalExploration(f64),
    /// For `neuro`: the standard deviation of the initial weights, and of a mutation.
    Noise(f64),
    /// For `neuro` on the fixed cycle: the share of children whose mutation leaves their parent's
    /// earlier moves unchanged.
    SafeMutations(f64),
    /// For `neuro`: the share of the other children whose mutation changes rectangles of cells.
    Patches(f64),
    /// For `neuro`: the share of weights that are mutated in each remaining child.
    MutationRate(f64),
    /// For `neuro`: how many of the fittest networks enter the next generation unchanged.
    Elite(u64),
    /// For `neuro`: how many of the fittest networks have children.
    Parents(u64),
    /// For `conv` and `neat`: whether the network presses buttons or values placements.
    Output(NetworkOutput),
    /// For `conv` and `neat`: the most moves that a candidate plays in a generation.
    Moves(u64),
    /// For `conv`: the number of filters.
    Filters(u64),
    /// For `neat`: the probability that a child gets a new node.
    NodeRate(f64),
    /// For `neat`: the probability that a child gets a new connection.
    ConnectionRate(f64),
    /// For `value` under NES rules: adds the network to the starting agent, for games in which a piece falls
    /// at least as many rows from one tap to the next as in those of the run.
    AddSpeed,
    /// For `value`, when the objective is the score: what losing a game costs, in tetrises.
    LossCost(f64),
    /// For `value`: the set of inputs. Set 2 makes a much stronger network than set 1, and one that is over seven
    /// times as large.
    Inputs(u64),
}

impl Hyperparameter {
    /// The hyperparameter's flag on the command line, without the dashes.
    pub fn name(&self) -> &'static str {
        self.name_and_methods().0
    }

    fn name_and_methods(&self) -> (&'static str, &'static [Method]) {
        use Method::{Cmaes, Conv, Dqn, Neat, Neuro, Value};
        match self {
            Self::Smoothing(_) => ("smoothing", &[Cmaes]),
            Self::Width(_) => ("width", &[Value]),
            Self::Boards(_) => ("boards", &[Value]),
            Self::Margin(_) => ("margin", &[Value]),
            Self::Decay(_) => ("decay", &[Value]),
            Self::FreshNetwork => ("fresh-network", &[Value]),
            Self::Inputs(_) => ("inputs", &[Value]),
            Self::AddSpeed => ("add-speed", &[Value]),
            Self::LossCost(_) => ("loss-cost", &[Value]),
            Self::Layers(_) => ("layers", &[Dqn, Neuro]),
            Self::Episodes(_) => ("episodes", &[Dqn]),
            Self::Updates(_) => ("updates", &[Dqn]),
            Self::Batch(_) => ("batch", &[Dqn]),
            Self::Replay(_) => ("replay", &[Dqn]),
            Self::LearningRate(_) => ("learning-rate", &[Dqn]),
            Self::Discount(_) => ("discount", &[Dqn]),
            Self::Exploration(_) => ("exploration", &[Dqn]),
            Self::FinalExploration(_) => ("final-exploration", &[Dqn]),
            Self::Noise(_) => ("noise", &[Neuro]),
            Self::SafeMutations(_) => ("safe-mutations", &[Neuro]),
            Self::Patches(_) => ("patches", &[Neuro]),
            Self::MutationRate(_) => ("mutation-rate", &[Neuro]),
            Self::Elite(_) => ("elite", &[Neuro]),
            Self::Parents(_) => ("parents", &[Neuro]),
            Self::Output(_) => ("output", &[Conv, Neat]),
            Self::Moves(_) => ("moves", &[Conv, Neat]),
            Self::Filters(_) => ("filters", &[Conv]),
            Self::NodeRate(_) => ("node-rate", &[Neat]),
            Self::ConnectionRate(_) => ("connection-rate", &[Neat]),
        }
    }

    /// The error of a method that does not have this hyperparameter.
    pub(crate) fn not_for_method(&self) -> SettingsError {
        let (setting, methods) = self.name_and_methods();
        let plural = if methods.len() > 1 { "s" } else { "" };
        let names: Vec<_> = methods.iter().map(|method| format!("`{method}`")).collect();
        let message = format!("--{setting} is for the method{plural} {}", names.join(" and "));
        SettingsError::NotForMethod { setting, message }
    }

    /// Returns `value`, or an error that names this hyperparameter if it is outside `range`.
    pub(crate) fn within<T: PartialOrd + Display>(
        &self,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<T, SettingsError> {
        in_range(self.name(), value, range)
    }
}

/// Returns the sizes of some hidden layers, or an error if the engine cannot run such a network.
pub(crate) fn hidden_layers(sizes: &[u64]) -> Result<Vec<u16>, SettingsError> {
    let fits = |size: &u64| (1..=MAX_WIDTH as u64).contains(size);
    if (1..MAX_LAYERS).contains(&sizes.len()) && sizes.iter().all(fits) {
        return Ok(sizes.iter().map(|&size| size as u16).collect());
    }
    let expected = format!("1 to {} numbers from 1 to {MAX_WIDTH}, such as 32,32", MAX_LAYERS - 1);
    Err(SettingsError::OutOfRange { setting: "layers", expected })
}
