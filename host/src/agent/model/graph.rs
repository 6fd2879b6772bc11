//! A feed-forward network of any topology, in integers.
//!
//! Nodes have numbers: the inputs from 0, then the outputs, and then any for the hidden nodes. Weights and
//! activations are fixed-point numbers. A hidden node applies the steepened sigmoid of NEAT to its weighted
//! sum, and an output is that sum itself.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::error::{InputError, invalid};

/// The fractional bits of weights and activations.
const SHIFT: u32 = 8;

/// The fixed-point form of 1.
pub(crate) const ONE: i32 = 1 << SHIFT;

/// The most hidden nodes. With up to 100 inputs, no node then has enough connections to overflow its sum.
pub(crate) const MAX_HIDDEN: usize = 128;

/// The most connections.
pub(crate) const MAX_CONNECTIONS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Connection {
    pub from: u32,
    pub to: u32,
    pub weight: i16,
}

/// A network that may not have been checked yet.
#[derive(Clone, Copy)]
pub(crate) struct Graph<'a> {
    pub outputs: usize,
    pub hidden: &'a [u32],
    pub connections: &'a [Connection],
}

/// A connection, with its nodes as places in the list of inputs, outputs and hidden nodes.
type Link = (usize, usize, i16);

/// 1 / (1 + exp(−4.9 x)), rounded. Beyond ±2 that is 0 or 1.
pub(crate) fn sigmoid(x: i32) -> i32 {
    const REACH: i32 = 2 * ONE;
    static TABLE: LazyLock<Vec<i32>> = LazyLock::new(|| {
        let one = f64::from(ONE);
        let exact = |x: i32| one / (1.0 + libm::exp(-4.9 * f64::from(x) / one));
        (-REACH..=REACH).map(|x| exact(x).round() as i32).collect()
    });
    TABLE[(x.clamp(-REACH, REACH) + REACH) as usize]
}

impl Graph<'_> {
    /// Runs the network on many cases at once. Each of `inputs` has that input's value, within ±1, in every
    /// case, and the result has the same for each output. The error says why the network is not valid.
    pub fn run(&self, inputs: &[Vec<i32>]) -> Result<Vec<Vec<i32>>, InputError> {
        let first_hidden = inputs.len() + self.outputs;
        let mut links = self.links(inputs.len())?;
        links.sort_unstable();
        let mut sums = vec![Vec::new(); first_hidden + self.hidden.len()];
        sums[inputs.len()..].fill(vec![0; inputs[0].len()]);

        // Kahn's algorithm: a node is ready once all of its connections have been added to it.
        let mut waiting = vec![0; sums.len()];
        links.iter().for_each(|link| waiting[link.1] += 1);
        let mut ready: Vec<_> = (0..sums.len()).filter(|&node| waiting[node] == 0).collect();
        while let Some(node) = ready.pop() {
            let mut own = Vec::new();
            if node >= first_hidden {
                own = std::mem::take(&mut sums[node]);
                own.iter_mut().for_each(|sum| *sum = sigmoid(*sum >> SHIFT));
            }
            let activations = inputs.get(node).unwrap_or(&own);
            let onward = &links[links.partition_point(|link| link.0 < node)..];
            for &(_, to, weight) in onward.iter().take_while(|link| link.0 == node) {
                for (sum, activation) in sums[to].iter_mut().zip(activations) {
                    *sum += i32::from(weight) * activation;
                }
                waiting[to] -= 1;
                ready.extend((waiting[to] == 0).then_some(to));
            }
        }
        if let Some(node) = node_on_cycle(&links, &waiting) {
            let number = self.hidden[node - first_hidden];
            return Err(invalid!("`connections` has a cycle through node {number}"));
        }
        let mut outputs: Vec<_> = sums.drain(inputs.len()..first_hidden).collect();
        outputs.iter_mut().flatten().for_each(|sum| *sum >>= SHIFT);
        Ok(outputs)
    }

    /// Checks the limits and the nodes of each connection.
    fn links(&self, inputs: usize) -> Result<Vec<Link>, InputError> {
        for (key, count, limit) in [
            ("hidden", self.hidden.len(), MAX_HIDDEN),
            ("connections", self.connections.len(), MAX_CONNECTIONS),
        ] {
            if count > limit {
                return Err(invalid!("`{key}` has {count} entries, but the limit is {limit}"));
            }
        }
        let first_hidden = inputs + self.outputs;
        let mut places: HashMap<_, _> = (0..).zip(0..first_hidden).collect();
        for (place, &number) in (first_hidden..).zip(self.hidden) {
            match places.insert(number, place) {
                Some(other) if other < first_hidden => {
                    return Err(invalid!(
                        "`hidden` has node {number}, but the nodes below {first_hidden} are inputs and outputs"
                    ));
                }
                Some(_) => return Err(invalid!("`hidden` has node {number} twice")),
                None => {}
            }
        }
        let mut seen = HashSet::with_capacity(self.connections.len());
        let link = |&Connection { from, to, weight }: &Connection| {
            let fault = |cause: &str| {
                InputError::invalid(format!("the connection from {from} to {to} {cause}"))
            };
            let place = |number| {
                let missing =
                    || fault(&format!("needs node {number}, which is missing from `hidden`"));
                places.get(&number).copied().ok_or_else(missing)
            };
            match (place(from)?, place(to)?) {
                (_, to) if to < inputs => Err(fault("leads into an input")),
                (from, _) if (inputs..first_hidden).contains(&from) => {
                    Err(fault("leaves an output"))
                }
                pair if !seen.insert(pair) => Err(fault("is given twice")),
                (from, to) => Ok((from, to, weight)),
            }
        };
        self.connections.iter().map(link).collect()
    }
}

/// A node that is on a cycle, if some nodes are still `waiting` for a connection. Each of those has a
/// connection from another, so a walk back along them must end up going round.
fn node_on_cycle(links: &[Link], waiting: &[u32]) -> Option<usize> {
    let back = |&node: &usize| {
        links.iter().find(|link| link.1 == node && waiting[link.0] > 0).map(|link| link.0)
    };
    std::iter::successors(waiting.iter().position(|&count| count > 0), back).nth(waiting.len())
}
