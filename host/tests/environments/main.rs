//! What the Python package is made of, tested without Python: environments, imports and calls.

mod calls;
mod imports;
mod observations;
mod play;
mod support;
