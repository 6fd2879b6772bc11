//! The `lanefall` command.

fn main() -> std::process::ExitCode {
    lanefall::run_command_line()
}
