//! Shares a method's work among copies of a run that cannot wait for each other, such as Web Workers.
//!
//! A step of a run asks for *batches* of work, one after another, and expects each result at once. A copy
//! that has no result for a batch yet does its own share of it, and abandons the step. Once the shares of
//! all copies are known, it takes the step again from the same state, and so meets the same batch.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use lanefall_engine::Outcome;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Stopped;
use crate::AgentFile;
use crate::run::games::{from_fields, to_fields};

/// What a copy does at the first batch whose result it does not have.
#[derive(Clone, Copy)]
pub(crate) enum Task {
    /// It does nothing.
    Wait,
    /// It does the `nth` of some equal shares of the batch.
    Share { nth: u32, shares: u32 },
    /// It keeps up to this many of the generation's candidates, evenly spaced.
    Sample(usize),
}

/// What a copy has to show for an abandoned step.
#[derive(Default)]
pub(crate) struct Product {
    /// The results of its share, as a list in JSON.
    pub share: Option<String>,
    pub candidates: Vec<AgentFile>,
    /// Whether the shares that it was given were not those of their batch.
    pub is_mismatched: bool,
}

/// One attempt at a step.
pub(crate) struct Exchange<'a> {
    /// The shares of each batch of the step that all copies have done.
    known: &'a [Vec<String>],
    task: Task,
    next_batch: AtomicUsize,
    product: Mutex<Product>,
}

impl<'a> Exchange<'a> {
    pub fn new(known: &'a [Vec<String>], task: Task) -> Self {
        Self { known, task, next_batch: AtomicUsize::new(0), product: Mutex::default() }
    }

    pub fn into_product(self) -> Product {
        self.product.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn abandon<T>(&self, product: Product) -> Result<T, Stopped> {
        *self.product.lock().unwrap_or_else(PoisonError::into_inner) = product;
        Err(Stopped::Interrupted)
    }

    /// The results of the next batch, which has `count` items. `work` gives those of a range of them.
    pub(super) fn batch<T: Serialize + DeserializeOwned>(
        &self,
        count: u64,
        work: impl FnOnce(Range<u64>) -> Result<Vec<T>, Stopped>,
    ) -> Result<Vec<T>, Stopped> {
        if let Some(shares) = self.known.get(self.next_batch.fetch_add(1, Ordering::Relaxed)) {
            let lists = shares.iter().map(|share| serde_json::from_str::<Vec<T>>(share));
            return match lists.collect::<Result<Vec<_>, _>>() {
                Ok(lists) if lists.iter().map(Vec::len).sum::<usize>() as u64 == count => {
                    Ok(lists.into_iter().flatten().collect())
                }
                _ => self.abandon(Product { is_mismatched: true, ..Product::default() }),
            };
        }
        let Task::Share { nth, shares } = self.task else { return Err(Stopped::Interrupted) };
        let start = |nth: u32| count * u64::from(nth) / u64::from(shares);
        let results = work(start(nth)..start(nth + 1))?;
        let share = serde_json::to_string(&results).expect("results are plain data");
        self.abandon(Product { share: Some(share), ..Product::default() })
    }

    /// A [`batch`](Self::batch) of games.
    pub(super) fn outcomes(
        &self,
        count: u64,
        play: impl FnOnce(Range<u64>) -> Vec<Outcome>,
    ) -> Result<Vec<Outcome>, Stopped> {
        let fields = self.batch(count, |jobs| Ok(play(jobs).iter().map(to_fields).collect()))?;
        Ok(fields.into_iter().map(from_fields).collect())
    }

    /// Abandons the step if the task is to sample its candidates.
    pub(super) fn offer(
        &self,
        count: usize,
        candidate: &dyn Fn(usize) -> Option<AgentFile>,
    ) -> Result<(), Stopped> {
        let Task::Sample(most) = self.task else { return Ok(()) };
        let kept = most.min(count);
        let candidates = (0..kept).filter_map(|nth| candidate(nth * count / kept)).collect();
        self.abandon(Product { candidates, ..Product::default() })
    }
}
