//! Converts errors, keywords and arrays between the library and Python.

use lanefall::Error;
use lanefall::unstable::python::{
    Array, Features, Keyword, Observation, Observations, Value, Values, in_keywords,
};
use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Turns the library's errors into exceptions.
pub trait OrRaise<T> {
    /// Bad input raises `ValueError`, and failed work `RuntimeError`.
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error.into() {
            Error::Input(error) => PyValueError::new_err(in_keywords(&error.to_string())),
            other => PyRuntimeError::new_err(in_keywords(&other.to_string())),
        })
    }
}

/// A list of pairs, each a keyword and a `bool` or a `str`.
pub struct Keywords(pub Vec<Keyword>);

impl<'py> FromPyObject<'_, 'py> for Keywords {
    type Error = PyErr;

    fn extract(list: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let keyword = |(name, value): (String, Bound<'py, PyAny>)| match value.extract() {
            Ok(switch) => Ok((name, Value::Switch(switch))),
            Err(_) => Ok((name, Value::Text(value.extract()?))),
        };
        list.extract::<Vec<_>>()?.into_iter().map(keyword).collect::<PyResult<_>>().map(Self)
    }
}

/// The boards after each action or, given their names, some features.
pub fn observation(features: Option<&str>) -> PyResult<Observation> {
    let features = features.map(Features::parse).transpose().or_raise()?;
    Ok(features.map_or(Observation::Board, Observation::Features))
}

/// Hands an array over to NumPy, without a copy.
pub fn array<T: Element>(py: Python<'_>, array: Array<T>) -> PyResult<Bound<'_, PyAny>> {
    let array = ArrayD::from_shape_vec(array.shape, array.values);
    Ok(array
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))?
        .into_pyarray(py)
        .into_any())
}

/// Observations, and their masks if they have any.
pub type ObservationArrays<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

pub fn observations(py: Python<'_>, observations: Observations) -> PyResult<ObservationArrays<'_>> {
    let values = match observations.values {
        Values::Floats(values) => array(py, values)?,
        Values::Bytes(values) => array(py, values)?,
    };
    Ok((values, observations.mask.map(|mask| array(py, mask)).transpose()?))
}

pub fn json(written: serde_json::Result<String>) -> PyResult<String> {
    written.map_err(|error| PyRuntimeError::new_err(error.to_string()))
}
