//! Tests of the `lanefall` command, run as a user would run it.

mod agent_files;
mod bad_input;
mod games;
#[cfg(unix)]
mod signals;
mod suggest;
mod support;
mod train;
