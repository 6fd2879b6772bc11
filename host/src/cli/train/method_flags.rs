//! The flags that only some methods take.

use clap::Args;

use crate::cli::builder_flags::{one_of, real_number, whole_number};
use crate::train::{Hyperparameter, NetworkOutput};

const VALUE: &str = "For the method `value`";
const DQN: &str = "For the method `dqn`";
const NEURO: &str = "For the method `neuro`";
const CELLS: &str = "For the methods `conv` and `neat`";
const NEAT: &str = "For the method `neat`";

#[derive(Args)]
pub(super) struct MethodFlags {
    /// How far each generation moves the covariance toward the identity [default: 0.05]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = "For the method `cmaes`")]
    smoothing: Option<f64>,

    /// Hidden units, in multiples of 16 [default: 64]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = VALUE)]
    width: Option<u64>,

    /// The network's set of inputs, 1 or 2. Set 2 is several times as strong, but too large for a micro:bit [default: 1]
    #[arg(long, value_name = "N", help_heading = VALUE)]
    inputs: Option<u64>,

    /// Boards that a generation learns from [default: 500000, in 20 generations]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = VALUE)]
    boards: Option<u64>,

    /// Evaluate the placements that come within this of the best by the weights of --from, or of dt10
    /// [default: 16; for score, all]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = VALUE)]
    margin: Option<f64>,

    /// The generations at which the learning rate reaches zero, with commas between [default: the last]
    #[arg(long, value_name = "LIST", value_parser = whole_numbers, help_heading = VALUE)]
    decay: Option<WholeNumbers>,

    /// Start a new network, even if the agent of --from has one to go on from
    #[arg(long, requires = "from", help_heading = VALUE)]
    fresh_network: bool,

    /// Under nes, add the network to the agent of --from, for this speed in rows per tap and those above it;
    /// that agent's evaluators for levels 19 and 29 are left out
    #[arg(long, requires = "from", help_heading = VALUE)]
    add_speed: bool,

    /// For score, the tetrises that losing a game costs; with less, the agent risks more [default: 16]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = VALUE)]
    loss_cost: Option<f64>,

    /// Units of each hidden layer, with commas between [default: 32,32; for neuro, 16,16, or
    /// with --cycle 16]
    #[arg(long, value_name = "LIST", value_parser = whole_numbers, help_heading = "For the methods `dqn` and `neuro`")]
    layers: Option<WholeNumbers>,

    /// Games to learn from in a generation, which ends in a checkpoint [default: 100]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = DQN)]
    episodes: Option<u64>,

    /// Batches to learn after each episode [default: 10]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = DQN)]
    updates: Option<u64>,

    /// Moves in a batch [default: 256]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = DQN)]
    batch: Option<u64>,

    /// Moves in the replay buffer, which batches are drawn from [default: 100000]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = DQN)]
    replay: Option<u64>,

    /// Adam's learning rate [default: 0.001]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = DQN)]
    learning_rate: Option<f64>,

    /// The discount factor of future rewards [default: 0.95]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = DQN)]
    discount: Option<f64>,

    /// Epsilon, the chance of a random move, in the first episode [default: 0.1]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = DQN)]
    exploration: Option<f64>,

    /// Epsilon from episode 1500 on [default: 0.05]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = DQN)]
    final_exploration: Option<f64>,

    /// The standard deviation of the first weights, and of a mutation [default: 0.5]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEURO)]
    noise: Option<f64>,

    /// With --cycle, the share of children whose mutation spares their earlier moves [default: 0.85]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEURO)]
    safe_mutations: Option<f64>,
    /// The share of other children that are mutated by rectangles of cells [default: 0.8]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEURO)]
    patches: Option<f64>,

    /// The share of the weights that a plain mutation changes (one that is neither safe nor a patch) [default: 0.005]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEURO)]
    mutation_rate: Option<f64>,

    /// How many of the fittest enter the next generation unchanged [default: 3; with --cycle, 30% of the population]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = NEURO)]
    elite: Option<u64>,

    /// How many of the fittest have children [default: 10; with --cycle, 30% of the population]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = NEURO)]
    parents: Option<u64>,

    /// What the network gives [default: buttons]
    #[arg(long, value_name = "WHAT", value_parser = one_of(NetworkOutput::ALL, NetworkOutput::name, output_help), help_heading = CELLS)]
    output: Option<NetworkOutput>,

    /// The most moves that a candidate plays in a generation; early generations play fewer [default: 2000; for neat, 300]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = CELLS)]
    moves: Option<u64>,

    /// Filters of 3 by 3 cells, up to 256 [default: 48]
    #[arg(long, value_name = "N", value_parser = whole_number, help_heading = "For the method `conv`")]
    filters: Option<u64>,

    /// The chance that a child gets a new node [default: 0.1]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEAT)]
    node_rate: Option<f64>,

    /// The chance that a child gets a new connection [default: 0.3]
    #[arg(long, value_name = "X", value_parser = real_number, help_heading = NEAT)]
    connection_rate: Option<f64>,
}

fn output_help(output: NetworkOutput) -> &'static str {
    match output {
        NetworkOutput::Buttons => "The buttons to press on each frame, under nes",
        NetworkOutput::Placements => "The value of the board after each placement, under any rules",
    }
}

/// An alias, because clap would take a plain `Vec` for a flag that repeats.
type WholeNumbers = Vec<u64>;

fn whole_numbers(text: &str) -> Result<WholeNumbers, &'static str> {
    let sizes: Result<_, _> = text.split(',').map(|size| whole_number(size.trim())).collect();
    sizes.map_err(|_| "it must be whole numbers with commas between, such as 32,32")
}

impl MethodFlags {
    /// The hyperparameters whose flags were given.
    pub fn given(&self) -> impl Iterator<Item = Hyperparameter> {
        let flags = [
            self.smoothing.map(Hyperparameter::Smoothing),
            self.inputs.map(Hyperparameter::Inputs),
            self.width.map(Hyperparameter::Width),
            self.boards.map(Hyperparameter::Boards),
            self.margin.map(Hyperparameter::Margin),
            self.decay.clone().map(Hyperparameter::Decay),
            self.fresh_network.then_some(Hyperparameter::FreshNetwork),
            self.add_speed.then_some(Hyperparameter::AddSpeed),
            self.loss_cost.map(Hyperparameter::LossCost),
            self.layers.clone().map(Hyperparameter::Layers),
            self.episodes.map(Hyperparameter::Episodes),
            self.updates.map(Hyperparameter::Updates),
            self.batch.map(Hyperparameter::Batch),
            self.replay.map(Hyperparameter::Replay),
            self.learning_rate.map(Hyperparameter::LearningRate),
            self.discount.map(Hyperparameter::Discount),
            self.exploration.map(Hyperparameter::Exploration),
            self.final_exploration.map(Hyperparameter::FinalExploration),
            self.noise.map(Hyperparameter::Noise),
            self.safe_mutations.map(Hyperparameter::SafeMutations),
            self.patches.map(Hyperparameter::Patches),
            self.mutation_rate.map(Hyperparameter::MutationRate),
            self.elite.map(Hyperparameter::Elite),
            self.parents.map(Hyperparameter::Parents),
            self.output.map(Hyperparameter::Output),
            self.moves.map(Hyperparameter::Moves),
            self.filters.map(Hyperparameter::Filters),
            self.node_rate.map(Hyperparameter::NodeRate),
            self.connection_rate.map(Hyperparameter::ConnectionRate),
        ];
        flags.into_iter().flatten()
    }
}
