//! What the training loop asks of a method.

use super::context::{Context, Stopped};
use crate::AgentFile;
use crate::error::Message;
use crate::random::Random;
use crate::train::settings::Settings;

/// What a method measured in one generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GenerationStats {
    /// The highest fitness of a candidate.
    pub best: f64,
    /// The mean fitness of the candidates.
    pub mean: f64,
    /// The number of games that each candidate played.
    pub games: u64,
    /// The number of pieces that the generation played in all.
    pub pieces: u64,
}

/// A training method, which improves its agents a generation at a time.
pub(crate) trait Learner {
    /// Plays a generation and learns from it. After an error the state must not be checkpointed,
    /// but [`finalists`](Self::finalists) still gives usable agents.
    fn step(
        &mut self,
        settings: &Settings,
        context: &mut Context<'_>,
        random: &mut Random,
    ) -> Result<GenerationStats, Stopped>;

    /// The agents that validation chooses the result from, the most promising first. At least one
    /// generation must have been played.
    fn finalists(&self, settings: &Settings) -> Vec<AgentFile>;

    /// The number of games that the finalists share in each round of validation.
    fn validation_games(&self, settings: &Settings) -> u64;

    /// A warning that the user must see about the finalists, if there is one.
    fn warning(&self) -> Option<Message> {
        None
    }
}
