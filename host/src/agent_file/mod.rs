//! Agent files: TOML that a person can read and edit.

mod builtin;
mod network;
mod parse;
mod write;

use std::path::Path;

use lanefall_engine::{Agent, Backend, Feature, Search, Unknown, Weights};

pub(crate) use builtin::BUILT_IN;
use network::Network;
pub(crate) use network::{NetworkTable, check_width};

use crate::error::{Error, Result};
use crate::{atomic, names, text};

/// The newest format, and the one that is written.
const FORMAT: i64 = 1;

const SIZE_LIMIT: u64 = 16 << 20;

/// The rule sets that a file or a flag may name.
pub(crate) const RULE_SETS: [(&str, ()); 1] = [("classic", ())];

/// The names of the ways to treat an unknown piece, in files and flags.
pub(crate) const LOOKAHEADS: [(&str, Unknown); 2] =
    [("mean", Unknown::Mean), ("worst", Unknown::Worst)];

pub(crate) fn lookahead_name(unknown: Unknown) -> &'static str {
    LOOKAHEADS.iter().find(|entry| entry.1 == unknown).map_or("", |entry| entry.0)
}

/// An agent as it is stored: its weights, how it searches, and where it came from.
///
/// ```
/// use lanefall::AgentFile;
/// use lanefall::engine::Feature;
///
/// let file = AgentFile::parse("[weights]\nholes = -4\nlanding_height = -1", "example")?;
/// assert_eq!(file.weights()[0], (Feature::Holes, -4.0));
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AgentFile {
    pub(crate) name: Option<String>,
    pub(crate) notes: Option<String>,
    pub(crate) search: Search,
    /// Kept as it is found, and never used in play.
    provenance: toml::Table,
    weights: Vec<(Feature, f64)>,
    quantised: Weights,
    network: Option<Network>,
}

impl AgentFile {
    /// A greedy agent with these weights.
    pub fn new(weights: Vec<(Feature, f64)>) -> Result<Self> {
        let quantised = Weights::new(&weights).map_err(Error::input)?;
        let (search, provenance) = Default::default();
        Ok(Self { name: None, notes: None, search, provenance, weights, quantised, network: None })
    }

    /// Opens the built-in agent of this name or, if there is none, the file at this path.
    pub fn open(agent: impl AsRef<Path>) -> Result<Self> {
        let path = agent.as_ref();
        let name = path.to_string_lossy();
        match names::look_up("agent", &name, BUILT_IN) {
            Ok(toml) => Self::parse(toml, &name),
            Err(unknown) if path.try_exists().is_ok_and(|exists| !exists) => {
                let is_bare = path.extension().is_none() && path.components().count() <= 1;
                Err(Error::Input(match is_bare {
                    true => format!("{unknown}; no file has that name either"),
                    false => format!("cannot read {}: there is no such file", path.display()),
                }))
            }
            Err(_) => Self::parse(&text::read(path, SIZE_LIMIT)?, &name),
        }
    }

    /// Reads the text of an agent file. Errors call it `origin`.
    pub fn parse(toml: &str, origin: &str) -> Result<Self> {
        parse::agent_file(toml, origin)
    }

    /// Writes the file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic::write(path.as_ref(), self.to_string().as_bytes())
    }

    /// The weights, in the order and the units of the file. Those of an agent with a network only
    /// draw up its shortlist.
    pub fn weights(&self) -> &[(Feature, f64)] {
        &self.weights
    }

    /// The agent, ready to play with the file's search settings.
    pub fn agent(&self) -> Agent<'_> {
        let network = self.network.as_ref().map(Network::evaluator);
        Agent::new(network.unwrap_or(self.quantised.evaluator())).with_search(self.search)
    }

    pub(crate) fn with_search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// Lets a network judge the placements that the weights shortlist.
    pub(crate) fn with_network(self, table: NetworkTable) -> Result<Self, String> {
        Ok(Self { network: Some(Network::new(table, &self.quantised)?), ..self })
    }

    /// What 1 in the agent's values is worth in the units of the file.
    pub(crate) fn unit(&self) -> f64 {
        self.network.as_ref().map_or(self.quantised.unit(), |network| network.table.unit)
    }

    /// Adds to the provenance.
    pub(crate) fn record(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.provenance.insert(key.into(), value.into());
    }

    /// The agents of some files, on a back end.
    pub(crate) fn agents(files: &[Self], backend: Backend) -> Vec<Agent<'_>> {
        files.iter().map(|file| file.agent().with_backend(backend)).collect()
    }

    /// Converts one of the agent's values to the units of the file.
    pub(crate) fn in_file_units(&self, value: f64) -> f64 {
        // To twelve digits, so that whole weights give whole values, and never to infinity.
        let value = (value * self.unit()).clamp(-1e308, 1e308);
        format!("{value:.11e}").parse().unwrap_or(value)
    }
}
