//! Tests of the `lanefall` command, run as a user would run it.

mod advice;
mod agent_files;
mod bad_input;
mod bench;
mod bot;
mod builders;
mod built_in;
mod c_header;
mod carried_rules;
mod cell_networks;
#[cfg(feature = "mpi")]
mod cluster;
#[cfg(unix)]
mod custom_features;
mod device;
mod embedded;
mod estimates;
mod extension;
mod figures;
mod fit;
mod flag_effects;
mod flash;
mod games;
mod images;
#[cfg(unix)]
mod kept_work;
mod lanes;
mod learners;
#[cfg(unix)]
mod manual;
mod matches;
mod matrix;
mod mock_board;
mod model_files;
mod nes_competition;
mod networks;
#[cfg(unix)]
mod other_flag_effects;
mod other_stacks;
mod outputs;
mod pieces;
mod plain_text;
mod positions;
mod proof;
mod recorded_command;
mod review;
mod rules;
mod run_dirs;
#[cfg(unix)]
mod signals;
mod splitting;
mod suggest;
mod support;
mod sweep;
mod train;
mod versus_network;
mod views;
mod weighted_surface;
