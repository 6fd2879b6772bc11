//! The settings of neuroevolution, with their defaults and ranges.

use lanefall_engine::RuleSet;
use serde::{Deserialize, Serialize};

use crate::agent::{ButtonsTable, Model};
use crate::train::settings::{Hyperparameter, Preset, Settings, SettingsError, hidden_layers};

/// The only rule set in which a network can press buttons.
pub(crate) const RULE_SET: RuleSet = RuleSet::Nes;

/// The largest elite, and the most parents.
const MAX_SURVIVORS: u64 = 1000;

/// Each field is described at the [`Hyperparameter`] of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct NeuroSettings {
    pub layers: Vec<u16>,
    pub noise: f64,
    pub safe_mutations: f64,
    pub patches: f64,
    pub mutation_rate: f64,
    pub elite: u64,
    pub parents: u64,
}

impl Default for NeuroSettings {
    fn default() -> Self {
        Self {
            layers: vec![16, 16],
            patches: 0.8,
            mutation_rate: 0.005,
            parents: 10,
            ..Self::galland()
        }
    }
}

impl NeuroSettings {
    /// The settings of the preset `galland`.
    fn galland() -> Self {
        Self {
            layers: vec![32, 16],
            noise: 0.5,
            safe_mutations: 0.0,
            patches: 0.0,
            mutation_rate: 1.0,
            elite: 3,
            parents: 7,
        }
    }

    /// Puts the method's defaults into the shared settings, and returns its own.
    pub fn set_defaults(shared: &mut Settings) -> Self {
        if shared.preset() != Some(Preset::Galland) {
            (shared.generations, shared.games) = (Some(1000), 8);
            return Self::default();
        }
        (shared.generations, shared.population, shared.games) = (Some(10_000), 15, 1);
        // Level 19 at 30 Hz allows one tap for each row that a piece falls, as in the original.
        let rules = shared.rules.with_first_level(19);
        shared.rules =
            rules.and_then(|rules| rules.with_tap_hz(30)?.with_cycle()).unwrap_or(shared.rules);
        Self::galland()
    }

    /// Changes the defaults to suit the fixed cycle of pieces, or a network to start from.
    pub fn adapt_defaults(&mut self, shared: &mut Settings) {
        if shared.rules.has_cycle() && shared.preset().is_none() {
            // Every game is the same, so a generation needs only one, and fitness has no noise.
            shared.generations = Some(8000);
            let elite = (3 * shared.population as u64).div_ceil(10).min(MAX_SURVIVORS);
            (self.layers, self.safe_mutations) = (vec![16], 0.85);
            (self.elite, self.parents) = (elite, elite);
        }
        if let Some(network) = starting_network(shared) {
            self.layers = network.hidden();
        }
    }

    pub fn set(&mut self, given: &Hyperparameter) -> Result<(), SettingsError> {
        use Hyperparameter::*;
        match *given {
            Layers(ref sizes) => self.layers = hidden_layers(sizes)?,
            Noise(deviation) => self.noise = given.within(deviation, 0.01..=100.0)?,
            SafeMutations(share) => self.safe_mutations = given.within(share, 0.0..=1.0)?,
            Patches(share) => self.patches = given.within(share, 0.0..=1.0)?,
            MutationRate(share) => self.mutation_rate = given.within(share, 1e-6..=1.0)?,
            Elite(count) => self.elite = given.within(count, 0..=MAX_SURVIVORS)?,
            Parents(count) => self.parents = given.within(count, 1..=MAX_SURVIVORS)?,
            _ => return Err(given.not_for_method()),
        }
        Ok(())
    }

    /// Refuses settings that the method cannot train with.
    pub fn check(&self, shared: &Settings) -> Result<(), SettingsError> {
        let conflict = |message: &str| Err(SettingsError::Conflict(message.into()));
        if self.elite >= shared.population as u64 {
            return conflict(&format!(
                "--elite is {}, which leaves no room for children in a --population of {}",
                self.elite, shared.population
            ));
        }
        if self.safe_mutations > 0.0 && !shared.rules.has_cycle() {
            return conflict("--safe-mutations needs --cycle, where every game is the same");
        }
        check_buttons(shared, "`neuro`")?;
        if shared.preset() == Some(Preset::Galland) && !shared.rules.has_cycle() {
            return conflict("--preset galland needs the fixed cycle of pieces in its rules");
        }
        let can_start = starting_network(shared).is_some_and(|start| start.hidden() == self.layers);
        match &shared.from {
            Some(from) if !can_start => Err(SettingsError::StartingAgent(format!(
                "{} of --from is not a network of these --layers that presses buttons",
                from.name
            ))),
            Some(_) | None => Ok(()),
        }
    }
}

/// Refuses rules and a search that do not suit a network which presses buttons. Messages call that `name`.
pub(crate) fn check_buttons(shared: &Settings, name: &str) -> Result<(), SettingsError> {
    let message = if shared.rules.set() != RULE_SET || !shared.rules.has_tucks() {
        format!("{name} presses buttons, and so needs --rules nes, with tucks")
    } else if shared.search.depth() > 1 || shared.rules.has_hold() {
        format!("--depth and --hold make no sense for {name}")
    } else {
        return Ok(());
    };
    Err(SettingsError::Conflict(message))
}

/// The network of the starting agent, if there is such an agent and it presses buttons.
pub(super) fn starting_network(settings: &Settings) -> Option<&ButtonsTable> {
    let Model::Buttons(network) = settings.starting_evaluator()?.model()? else { return None };
    Some(network)
}
