//! Shows games and results to people: in the terminal, and as plots, GIFs, CSV and HTML reports.

pub(crate) mod chart;
pub(crate) mod game_thread;
pub(crate) mod gif;
pub(crate) mod match_thread;
pub(crate) mod match_view;
pub(crate) mod numbers;
pub(crate) mod presses;
pub(crate) mod report;
pub(crate) mod spreadsheet;
pub(crate) mod strength;
pub(crate) mod terminal;

use crate::scene;
pub(crate) use crate::scene::Scene;
