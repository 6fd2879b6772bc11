//! Features and moves for a batch of boards.

use lanefall::engine::{Position, Rules};
use lanefall::unstable::python::{self, Features, Observation};
use numpy::{
    IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::convert::{self, Keywords, ObservationArrays, OrRaise};
use crate::interrupt;

#[pyfunction]
pub fn feature_names(features: &str) -> PyResult<Vec<String>> {
    Ok(Features::parse(features).or_raise()?.names())
}

#[pyfunction]
pub fn feature_limits(features: &str) -> PyResult<Vec<f64>> {
    Ok(Features::parse(features).or_raise()?.limits())
}

/// Some positions that share their rules.
#[derive(Debug)]
#[pyclass(frozen, module = "lanefall._native")]
pub struct Boards {
    rules: Rules,
    positions: Vec<Position>,
}

#[pymethods]
impl Boards {
    /// The keywords change the rules of `agent` or, without one, the default rules. The boards' number
    /// of rows is the height of classic rules.
    #[new]
    fn new(
        cells: PyReadonlyArray3<'_, u8>,
        pieces: PyReadonlyArray1<'_, i64>,
        held: PyReadonlyArray1<'_, i64>,
        next_pieces: PyReadonlyArray2<'_, i64>,
        agent: Option<&Agent>,
        keywords: Keywords,
    ) -> PyResult<Self> {
        let boards = python::Boards {
            cells: cells.as_slice()?,
            rows: cells.shape()[1],
            pieces: pieces.as_slice()?,
            held: held.as_slice()?,
            next_pieces: next_pieces.as_slice()?,
        };
        let own = agent.map_or(Rules::default(), |agent| agent.0.rules());
        let rules = python::rules(boards.fitted(own), &keywords.0).or_raise()?;
        Ok(Self { rules, positions: boards.positions(rules).or_raise()? })
    }

    fn features<'py>(&self, py: Python<'py>, features: &str) -> PyResult<Bound<'py, PyAny>> {
        let rows = py.detach(|| Features::parse(features)?.of_boards(&self.positions));
        convert::array(py, rows.or_raise()?)
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
        features: Option<&str>,
    ) -> PyResult<ObservationArrays<'py>> {
        self.observe_as(py, &convert::observation(features)?)
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<ObservationArrays<'py>> {
        self.observe_as(py, &Observation::Cells)
    }

    fn best_actions<'py>(
        &self,
        py: Python<'py>,
        agent: &Agent,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let actions = interrupt::on_this_thread(py, |stop| {
            python::best_actions(&agent.0, &self.positions, stop)
        });
        Ok(actions?.or_raise()?.into_pyarray(py))
    }
}

impl Boards {
    fn observe_as<'py>(
        &self,
        py: Python<'py>,
        kind: &Observation,
    ) -> PyResult<ObservationArrays<'py>> {
        convert::observations(py, py.detach(|| kind.of(self.rules, &self.positions)).or_raise()?)
    }
}
