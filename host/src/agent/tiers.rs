//! Which of an agent's evaluators plays at an NES speed, and how training replaces that one alone.
//!
//! An agent has its usual evaluator, and may have others that take over, either from levels 19 and 29 or
//! from some [speeds](super::speeds).

use lanefall_engine::unstable::learned::speed_to_play_for;
use lanefall_engine::unstable::{RowsPerTap, gravity_tier};
use lanefall_engine::{Position, Rules};

use super::evaluator::OwnedEvaluator;
use super::file::AgentFile;
use super::speeds::Speeds;

impl AgentFile {
    /// Whether the agent uses the same evaluator at every NES speed.
    #[cfg(any(feature = "cli", feature = "unstable"))]
    pub(crate) fn has_one_evaluator(&self) -> bool {
        self.high_levels.iter().all(Option::is_none) && self.speeds.is_none()
    }

    /// The speeds from which another evaluator takes over, if the agent has its evaluators by speed.
    pub(crate) fn speeds(&self) -> impl Iterator<Item = RowsPerTap> {
        self.speeds.iter().flat_map(|speeds| &speeds.faster).map(|entry| entry.0)
    }

    /// The evaluator that begins a game.
    pub(crate) fn first_evaluator(&self, rules: Rules) -> &OwnedEvaluator {
        self.evaluator_at(rules, rules.first_level().into())
    }

    /// The evaluator for a level.
    pub(crate) fn evaluator_at(&self, rules: Rules, level: u32) -> &OwnedEvaluator {
        self.evaluator_for(gravity_tier(rules.set(), level), RowsPerTap::at(rules, level))
    }

    /// The evaluator that plays a position.
    pub(crate) fn evaluator_in(&self, position: &Position) -> &OwnedEvaluator {
        let tier = gravity_tier(position.rules().set(), position.level());
        self.evaluator_for(tier, speed_to_play_for(position))
    }

    fn evaluator_for(&self, tier: usize, speed: RowsPerTap) -> &OwnedEvaluator {
        let faster = match &self.speeds {
            Some(speeds) => speeds.faster[..speeds.reached(speed)].last().map(|entry| &entry.1),
            None => self.high_levels[..tier].iter().flatten().next_back(),
        };
        faster.unwrap_or(&self.evaluator)
    }

    /// A new agent that uses `evaluator` at a level. It copies this agent's search and its evaluators for
    /// the other speeds, and nothing else.
    pub(crate) fn with_evaluator_at(
        &self,
        rules: Rules,
        level: u32,
        evaluator: OwnedEvaluator,
    ) -> Self {
        if let Some(speeds) = &self.speeds {
            return match speeds.faster[..speeds.reached(RowsPerTap::at(rules, level))].last() {
                Some(&(speed, _)) => self.with_evaluator_from(speed, evaluator),
                None => self.by_speed(evaluator, speeds.faster.clone()),
            };
        }
        let mut file = Self {
            high_levels: self.high_levels.clone(),
            search: self.search,
            ..Self::of(self.evaluator.clone())
        };
        match gravity_tier(rules.set(), level) {
            0 => file.evaluator = evaluator,
            tier => file.high_levels[tier - 1] = Some(evaluator),
        }
        file
    }

    /// Like [`with_evaluator_at`](Self::with_evaluator_at), but `evaluator` takes over from exactly `speed`, and
    /// any evaluators for levels 19 and 29 are left out. The agent must have room for that speed.
    pub(crate) fn with_evaluator_from(&self, speed: RowsPerTap, evaluator: OwnedEvaluator) -> Self {
        let others =
            self.speeds.iter().flat_map(|all| &all.faster).filter(|other| other.0 != speed);
        self.by_speed(self.evaluator.clone(), others.cloned().chain([(speed, evaluator)]).collect())
    }

    fn by_speed(&self, usual: OwnedEvaluator, faster: Vec<(RowsPerTap, OwnedEvaluator)>) -> Self {
        let speeds = Some(Speeds::new(&usual, faster));
        Self { speeds, search: self.search, ..Self::of(usual) }
    }

    /// The evaluators that take over from a higher level than `level`.
    pub(crate) fn higher_level_evaluators(
        &mut self,
        rules: Rules,
        level: u32,
    ) -> impl Iterator<Item = &mut OwnedEvaluator> {
        self.high_levels[gravity_tier(rules.set(), level)..].iter_mut().flatten()
    }
}
