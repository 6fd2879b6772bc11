//! The rules and the seed of a game.

use lanefall::engine::{Game, GameId, RuleSet, Rules};
use lanefall::unstable::Group;
use lanefall::unstable::page::{self, GameFields};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{Agent, Result, options};

/// The names of the rule sets.
#[wasm_bindgen(js_name = ruleSetNames)]
pub fn rule_set_names() -> Vec<String> {
    RuleSet::ALL.iter().map(RuleSet::to_string).collect()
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
        let fields = GameFields::read(&options(fields))?;
        let rules = fields.rules.over(agent.file.rules())?;
        page::check_rules(&agent.file, rules)?;
        Ok(Self { rules, seed: fields.seed })
    }

    /// The `GameFields` that give this setup, with the defaults filled in.
    pub fn fields(&self) -> String {
        self.to_fields().to_string()
    }

    /// All the rules, in a few words.
    pub fn describe(&self) -> String {
        page::describe(self.rules)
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
