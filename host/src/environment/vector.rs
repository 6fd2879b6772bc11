//! Many environments that take their steps together.

use lanefall_engine::unstable::environment::columns;
use lanefall_engine::{Outcome, Position, WIDTH};

use super::actions::Legal;
use super::array::{Array, zeros};
use super::episode::{Control, Episode, OnIllegal, Player, Settings};
use super::observation::{Observation, Observations, Values, masks};
use super::{ShouldStop, buttons, cells, choice};
use crate::AgentFile;
use crate::error::{Error, Result};

/// The names of the first rows of [`Environments::counters`]. A piece is its index in `Piece::ALL`, and
/// an empty hold is −1.
pub const COUNTERS: [&str; 8] =
    ["lines_cleared", "illegal_action", "lines", "score", "pieces", "level", "piece", "held"];

/// Environments with the same settings. Each has a seed, and plays that seed's test games in turn.
#[derive(Clone, Debug)]
pub struct Environments {
    pub(super) settings: Settings,
    pub(super) episodes: Vec<Episode>,
}

/// What one step did in each environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The rewards.
    pub rewards: Vec<f64>,
    /// Whether each game is lost.
    pub terminated: Vec<bool>,
    /// Whether each has reached a cap, or the limit on steps.
    pub truncated: Vec<bool>,
}

impl Environments {
    /// The most environments. That many take about 600 MB.
    pub const MAX: usize = 1 << 20;

    /// Makes `count` environments, each at the start of game 0 of seed 0.
    pub fn new(settings: Settings, count: usize) -> Result<Self> {
        if !(1..=Self::MAX).contains(&count) {
            return Err(Error::input(format!("num_envs must be from 1 to {}", Self::MAX)));
        }
        let rules = settings.rules;
        if settings.control == Control::Buttons && rules.set().has_buttons() && !rules.has_tucks() {
            return Err(Error::input("buttons can always make tucks, so they cannot be left out"));
        }
        Ok(Self { episodes: vec![Episode::new(&settings, 0, 0); count], settings })
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Starts a new episode in one environment: game 0 of `seed`, or else the next game of its own seed.
    pub fn reset(&mut self, nth: usize, seed: Option<u64>) -> Result<()> {
        let episode = self.episodes.get_mut(nth).ok_or_else(|| no_such_environment(nth))?;
        match seed {
            Some(seed) => *episode = Episode::new(&self.settings, seed, 0),
            None => episode.restart(&self.settings),
        }
        Ok(())
    }

    /// Takes an action in each environment. With `autoreset`, one whose episode has ended ignores its
    /// action, and starts its next game instead. After an error, no environment has changed.
    pub fn step(&mut self, actions: &[i64], autoreset: bool) -> Result<Step> {
        self.check(actions, autoreset)?;
        let (settings, count) = (&self.settings, actions.len());
        let (mut rewards, mut terminated) = (vec![0.0; count], vec![false; count]);
        let mut truncated = terminated.clone();
        for (nth, (episode, &action)) in self.episodes.iter_mut().zip(actions).enumerate() {
            if episode.has_ended(settings) {
                episode.restart(settings);
            } else {
                rewards[nth] = episode.step(settings, action as usize);
                terminated[nth] = episode.game().outcome().died;
                truncated[nth] = episode.is_truncated(settings);
            }
        }
        Ok(Step { rewards, terminated, truncated })
    }

    fn check(&self, actions: &[i64], autoreset: bool) -> Result<()> {
        let (settings, count) = (&self.settings, self.episodes.len());
        if actions.len() != count {
            let found = actions.len();
            return Err(Error::input(format!(
                "there are {found} actions for {count} environments"
            )));
        }
        let (last, refuses) =
            (settings.action_count() as i64 - 1, settings.on_illegal == OnIllegal::Refuse);
        for (nth, (episode, &action)) in self.episodes.iter().zip(actions).enumerate() {
            let mistake = if !(0..=last).contains(&action) {
                format!("the action is {action}, but must be from 0 to {last}")
            } else if !autoreset && episode.has_ended(settings) {
                "the episode has ended; call reset first".into()
            } else if refuses && !episode.has_ended(settings) && !episode.allows(action as usize) {
                format!("the action {action} is illegal here; see the action mask")
            } else {
                continue;
            };
            let place = if count > 1 { format!("environment {nth}: ") } else { String::new() };
            return Err(Error::input(place + &mistake));
        }
        Ok(())
    }

    /// The episodes with some indices, or else all.
    fn select(&self, indices: Option<&[usize]>) -> Result<Vec<&Episode>> {
        let Some(indices) = indices else { return Ok(self.episodes.iter().collect()) };
        let episode = |&nth: &usize| self.episodes.get(nth).ok_or_else(|| no_such_environment(nth));
        indices.iter().map(episode).collect()
    }

    /// The observations of the environments with some indices, or else of all.
    pub fn observe(&self, indices: Option<&[usize]>) -> Result<Observations> {
        let (episodes, rules) = (self.select(indices)?, self.settings.rules);
        if let Control::Placements(observation) = &self.settings.control {
            return observation.of_legal(rules, &with_legal_actions(&episodes));
        }
        let rows = buttons::rows(rules);
        let mut cells = zeros(vec![episodes.len(), rows, WIDTH])?;
        for (episode, cells) in episodes.iter().zip(cells.values.chunks_mut(rows * WIDTH)) {
            if let Player::Buttons(game) = &episode.player {
                game.draw(cells);
            }
        }
        Ok(Observations { values: Values::Bytes(cells), mask: None })
    }

    /// Another kind of observation of all environments, if their actions are placements.
    pub fn observe_as(&self, observation: &Observation) -> Result<Observations> {
        observation.of_legal(self.settings.rules, &with_legal_actions(&self.select(None)?))
    }

    /// The masks of all environments, if their actions are placements.
    pub fn masks(&self) -> Result<Array<i8>> {
        masks(self.settings.rules, &with_legal_actions(&self.select(None)?))
    }

    /// The locked cells of each environment, top row first.
    pub fn boards(&self) -> Result<Array<u8>> {
        let rows = usize::from(self.settings.rules.height());
        let mut boards = zeros(vec![self.episodes.len(), rows, WIDTH])?;
        for (episode, board) in self.episodes.iter().zip(boards.values.chunks_mut(rows * WIDTH)) {
            cells::draw(columns(episode.game().position()), board);
        }
        Ok(boards)
    }

    /// A table with a column for each of the environments with some indices, or else for all. It has a
    /// row for each of the [`COUNTERS`], and then one for each piece of the preview.
    pub fn counters(&self, indices: Option<&[usize]>) -> Result<Array<i64>> {
        let episodes = self.select(indices)?;
        let (rows, count) =
            (COUNTERS.len() + usize::from(self.settings.rules.preview()), episodes.len());
        let mut table = zeros(vec![rows, count])?;
        for (nth, episode) in episodes.into_iter().enumerate() {
            let position = episode.game().position();
            let Outcome { lines, pieces, score, level, .. } = episode.game().outcome();
            let counters: [i64; COUNTERS.len()] = [
                episode.lines_cleared.into(),
                episode.was_illegal.into(),
                lines as i64,
                score as i64,
                pieces as i64,
                level.into(),
                position.piece() as i64,
                position.held().map_or(-1, |held| held as i64),
            ];
            for (row, value) in counters.into_iter().enumerate() {
                table.values[row * count + nth] = value;
            }
            for (row, piece) in (COUNTERS.len()..rows).zip(position.preview()) {
                table.values[row * count + nth] = piece as i64;
            }
        }
        Ok(table)
    }

    /// The action that an agent takes in each environment. With buttons, it is the next step on the
    /// agent's path from where the piece appeared.
    pub fn actions_of(&self, agent: &AgentFile, should_stop: ShouldStop<'_>) -> Result<Vec<i64>> {
        let positions: Vec<_> = self.episodes.iter().map(|one| *one.game().position()).collect();
        let choices = choice::choose(agent, &positions, should_stop)?;
        let action = |(episode, chosen): (&Episode, Option<_>)| match (&episode.player, chosen) {
            _ if episode.has_ended(&self.settings) => Ok(0),
            (Player::Placements(game, legal), Some(chosen)) => {
                choice::action(legal, game.position(), chosen).map(|action| action as i64)
            }
            // An agent that presses buttons can lose where others have a move. Action 0 does that too,
            // because it puts any piece through the left wall.
            (Player::Placements(..), None) => Ok(0),
            (Player::Buttons(game), _) => Ok(game.toward(chosen).bits().into()),
        };
        self.episodes.iter().zip(choices).map(action).collect()
    }
}

fn with_legal_actions<'a>(episodes: &[&'a Episode]) -> Vec<(&'a Position, &'a Legal)> {
    let item = |episode: &&'a Episode| match &episode.player {
        Player::Placements(game, legal) => Some((game.position(), legal)),
        Player::Buttons(_) => None,
    };
    episodes.iter().filter_map(item).collect()
}

fn no_such_environment(nth: usize) -> Error {
    Error::input(format!("there is no environment {nth}"))
}
