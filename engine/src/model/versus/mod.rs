//! The model of versus play: a weight for each [`Term`], and perhaps a [value network](network) behind them.

pub(crate) mod inputs;
pub(crate) mod network;

use crate::ImageError;
use crate::features::versus::Term;
use network::VersusNetwork;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Versus<'a> {
    /// Little-endian `i16` weights, in the order of [`Term::ALL`]. Any terms after the last weigh nothing, so
    /// an image stays valid when a release adds terms.
    weights: &'a [[u8; 2]],
    /// With a network, the terms only make its shortlist.
    pub network: Option<VersusNetwork<'a>>,
}

impl<'a> Versus<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        match bytes.as_chunks() {
            (weights, []) if weights.len() <= Term::ALL.len() => {
                Ok(Self { weights, network: None })
            }
            (_, []) => Err(ImageError::UnknownFeature(Term::ALL.len() as u8)),
            _ => Err(ImageError::Malformed),
        }
    }

    /// Reads a network, and then the weights of the terms.
    pub fn read_with_network(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (network, terms) = VersusNetwork::read(bytes)?;
        Ok(Self { network: Some(network), ..Self::read(terms)? })
    }

    #[inline(always)]
    pub fn weights(&self) -> impl Iterator<Item = i16> {
        self.weights.iter().map(|&bytes| i16::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub fn weight(&self, term: Term) -> i16 {
        self.weights.get(term as usize).map_or(0, |&bytes| i16::from_le_bytes(bytes))
    }
}
