//! A bot for the Tetris Bot Protocol.

fn main() -> std::process::ExitCode {
    lanefall::run_bot()
}
