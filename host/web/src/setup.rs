//! The rules and the seed of a game.

use lanefall::engine::{Game, GameId, RuleSet, Rules};
use lanefall::unstable::web::{self, RuleFields};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{Agent, Result};

/// The names of the rule sets.
#[wasm_bindgen(js_name = ruleSetNames)]
pub fn rule_set_names() -> Vec<String> {
    RuleSet::ALL.iter().map(RuleSet::to_string).collect()
}

/// What a form or a link says of a game. Each field is the flag of its name.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct GameFields {
    pub rules: Option<String>,
    height: Option<String>,
    level: Option<String>,
    tap_hz: Option<String>,
    seed: Option<String>,
}

impl GameFields {
    pub fn rules_over(&self, own: Rules) -> Result<Rules> {
        let [rules, height, level, tap_hz] =
            [&self.rules, &self.height, &self.level, &self.tap_hz].map(Option::as_deref);
        Ok(RuleFields { rules, height, level, tap_hz }.over(own)?)
    }

    pub fn seed(&self) -> Result<u64> {
        Ok(web::whole_number("seed", self.seed.as_deref().unwrap_or("0"), 0, u64::MAX)?)
    }
}

/// Rules and a seed that have been checked.
#[wasm_bindgen]
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub(crate) rules: Rules,
    pub(crate) seed: u64,
}

#[wasm_bindgen]
impl Setup {
    /// Applies some `GameFields` to an agent's own rules, and checks that it can play by the result.
    #[wasm_bindgen(constructor)]
    pub fn new(agent: &Agent, fields: &str) -> Result<Self> {
        let fields: GameFields = serde_json::from_str(fields)?;
        let rules = fields.rules_over(agent.file.rules())?;
        web::check_rules(&agent.file, rules)?;
        Ok(Self { rules, seed: fields.seed()? })
    }

    /// The `GameFields` that give this setup, with the defaults filled in.
    pub fn fields(&self) -> String {
        self.to_fields().to_string()
    }
}

impl Setup {
    pub(crate) fn to_fields(self) -> Value {
        let Self { rules, seed } = self;
        let mut fields = json!({ "rules": rules.set().name() });
        if rules.set() == RuleSet::Classic {
            fields["height"] = rules.height().to_string().into();
        }
        if let Some(hz) = rules.tap_hz() {
            fields["level"] = rules.first_level().to_string().into();
            fields["tap-hz"] = hz.to_string().into();
        }
        fields["seed"] = seed.to_string().into();
        fields
    }

    /// Starts the game that `lanefall play` plays.
    pub(crate) fn start(self) -> Game {
        Game::new(self.rules, GameId::new(self.seed, 0))
    }
}
