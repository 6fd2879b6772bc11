//! Converts errors, keywords and arrays between the library and Python.

use std::ffi::CString;
use std::sync::mpsc;

use lanefall::unstable::Options;
use lanefall::unstable::python::{Array, Features, Observation, Observations, Values, Warn};
use lanefall::{Error, Message, Setting};
use numpy::ndarray::ArrayD;
use numpy::{Element, IntoPyArray};
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

/// Turns the library's errors into exceptions.
pub trait OrRaise<T> {
    /// Bad input raises `ValueError`, and failed work `RuntimeError`.
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error.into() {
            Error::Input(error) => PyValueError::new_err(with_keywords(error.message())),
            other => PyRuntimeError::new_err(with_keywords(&other.message())),
        })
    }
}

/// The text of a message, with each setting spelled as a keyword.
pub fn with_keywords(message: &Message) -> String {
    message.spelled(|Setting { name, value, .. }| {
        let name = if *name == "from" { "start" } else { name };
        match value.as_deref() {
            None => name.into(),
            Some("true") => format!("{name}=True"),
            Some("false") => format!("{name}=False"),
            Some(number) if number.parse::<f64>().is_ok() => format!("{name}={number}"),
            Some(text) => format!("{name}={text:?}"),
        }
    })
}

/// Hands one of the library's warnings to Python's module `warnings`, as one of the caller's line.
pub fn warn(py: Python<'_>, warning: &Message) -> PyResult<()> {
    let text = CString::new(with_keywords(warning))?;
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &text, 2)
}

/// Runs `work`, and then [warns](warn) of all that it handed to its argument.
pub fn with_warnings<R>(py: Python<'_>, work: impl FnOnce(Warn<'_>) -> PyResult<R>) -> PyResult<R> {
    let (sender, warnings) = mpsc::channel();
    let result = work(&|warning| _ = sender.send(warning))?;
    warnings.try_iter().try_for_each(|warning| warn(py, &warning)).map(|()| result)
}

/// A list of pairs, each a keyword and a `bool` or a `str`.
pub struct Keywords(pub Options);

impl<'py> FromPyObject<'_, 'py> for Keywords {
    type Error = PyErr;

    fn extract(list: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let option = |(name, value): (String, Bound<'py, PyAny>)| match value.extract::<bool>() {
            Ok(switch) => Ok((name, switch.to_string())),
            Err(_) => Ok((name, value.extract()?)),
        };
        list.extract::<Vec<_>>()?.into_iter().map(option).collect::<PyResult<_>>().map(Self)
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
