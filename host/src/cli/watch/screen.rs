//! The main loop of `watch`: it draws the game, reads the keys, and asks for moves at the chosen
//! speed.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::{DefaultTerminal, Frame};

use crate::error::{Error, Result};
use crate::view::game_thread::{Command, Snapshot};
use crate::view::match_thread::MatchSnapshot;
use crate::view::match_view::MatchView;
use crate::view::terminal::View;

/// The speeds that `+` and `-` step through, in moves a second.
const SPEEDS: [u32; 9] = [1, 2, 5, 10, 20, 50, 200, 1000, 10_000];
const FIRST_SPEED: usize = 2;

/// The first speed for an agent that presses buttons, at which they can be followed.
const FIRST_SPEED_WITH_BUTTONS: usize = 0;

/// How long to wait for a key before looking for a new picture.
const KEY_POLL_TIME: Duration = Duration::from_millis(10);

/// How a picture is being shown.
#[derive(Clone, Copy)]
pub(super) struct Playback<'a> {
    title: &'a str,
    /// Which of the picture's [`ticks`](Picture::ticks) is on the screen.
    tick: usize,
    /// Moves a second, or `None` while paused.
    speed: Option<u32>,
    has_colour: bool,
}

/// A moment of a game or of a match.
pub(super) trait Picture {
    fn draw(&self, frame: &mut Frame<'_>, playback: Playback<'_>);

    fn is_over(&self) -> bool;

    /// The number of console frames to play back before the next move, for an agent that presses buttons.
    fn ticks(&self) -> usize {
        0
    }
}

impl Picture for Snapshot {
    fn draw(&self, frame: &mut Frame<'_>, playback: Playback<'_>) {
        let Playback { title, tick, speed, has_colour } = playback;
        let Self { scene, contributions, presses, seed } = self;
        let (mut scene, presses) = (scene.clone(), presses.get(..=tick).unwrap_or_default());
        if let Some(now) = presses.last() {
            scene.show(Some(now.falling));
        }
        View { title, scene: &scene, contributions, presses, seed: *seed, speed, has_colour }
            .draw(frame);
    }

    fn is_over(&self) -> bool {
        self.scene.is_over
    }

    fn ticks(&self) -> usize {
        self.presses.len()
    }
}

impl Picture for MatchSnapshot {
    fn draw(&self, frame: &mut Frame<'_>, playback: Playback<'_>) {
        let Playback { title, speed, has_colour, .. } = playback;
        MatchView { title, snapshot: self, speed, has_colour }.draw(frame);
    }

    fn is_over(&self) -> bool {
        self.is_over
    }
}

/// Holds the terminal in full-screen mode, and restores it when dropped. `ratatui` also restores it
/// in a panic.
pub(super) struct Screen {
    terminal: DefaultTerminal,
    /// Becomes true when a signal asks the program to end.
    must_end: Arc<AtomicBool>,
}

fn failed(error: io::Error) -> Error {
    Error::failed(format!("cannot use the terminal: {error}"))
}

impl Screen {
    pub fn open() -> Result<Self> {
        let must_end = Arc::new(AtomicBool::new(false));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, must_end.clone()).map_err(failed)?;
        }
        Ok(Self { terminal: ratatui::try_init().map_err(failed)?, must_end })
    }

    /// Shows `snapshot`, and then each one that the game's thread sends, until the user quits.
    pub fn show<P: Picture>(
        &mut self,
        title: &str,
        mut snapshot: P,
        commands: &Sender<Command>,
        snapshots: &Receiver<Result<P>>,
    ) -> Result<()> {
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let mut speed = if snapshot.ticks() == 0 { FIRST_SPEED } else { FIRST_SPEED_WITH_BUTTONS };
        // While a move is due, its frames are played back. `tick` is the one that is on the screen.
        let (mut tick, mut is_paused, mut is_stale) = (0, false, true);
        let (mut unanswered, mut last_command) = (0, Instant::now());
        while !self.must_end.load(Ordering::Relaxed) {
            match snapshots.try_recv() {
                Ok(new) => {
                    (snapshot, tick, unanswered, is_stale) =
                        (new?, 0, u32::saturating_sub(unanswered, 1), true);
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => {
                    return Err(Error::failed("the game has stopped"));
                }
            }
            if std::mem::take(&mut is_stale) {
                let speed = (!is_paused).then_some(SPEEDS[speed]);
                let playback = Playback { title, tick, speed, has_colour };
                self.terminal.draw(|frame| snapshot.draw(frame, playback)).map_err(failed)?;
            }

            let due = last_command.elapsed().as_secs_f64() * f64::from(SPEEDS[speed]);
            let (moves, frames) = (due as u32, snapshot.ticks());
            let is_running = !is_paused && !snapshot.is_over();
            let reached = ((due * frames as f64) as usize).min(frames.saturating_sub(1));
            if is_running && reached > tick {
                (tick, is_stale) = (reached, true);
            }
            let mut command =
                (is_running && unanswered == 0 && moves > 0).then_some(Command::Play { moves });
            if event::poll(KEY_POLL_TIME).map_err(failed)? {
                is_stale = true;
                let key = event::read()
                    .map(|event| if let Event::Key(key) = event { Some(key) } else { None });
                let Some(key) =
                    key.map_err(failed)?.filter(|key| key.kind != KeyEventKind::Release)
                else {
                    continue;
                };
                match key.code {
                    KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => break,
                    KeyCode::Char('q') | KeyCode::Esc => break,
                    KeyCode::Char('p') => (is_paused, command) = (!is_paused, None),
                    KeyCode::Char('s') | KeyCode::Right if tick + 1 < frames => {
                        (is_paused, command, tick) = (true, None, tick + 1);
                    }
                    KeyCode::Char('s') | KeyCode::Right => {
                        (is_paused, command) = (true, Some(Command::Play { moves: 1 }));
                    }
                    KeyCode::Char('+' | '=') | KeyCode::Up => {
                        speed = (speed + 1).min(SPEEDS.len() - 1);
                    }
                    KeyCode::Char('-') | KeyCode::Down => speed = speed.saturating_sub(1),
                    KeyCode::Char(' ') => command = Some(Command::Restart),
                    _ => {}
                }
            }
            if command.is_some() || !is_running {
                last_command = Instant::now();
            }
            // Sending fails if the game's thread has ended. Its error then arrives in `snapshots`.
            unanswered += command.map_or(0, |command| u32::from(commands.send(command).is_ok()));
        }
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // If the terminal has gone, there is nothing to restore and nobody to tell.
        let _ = (ratatui::try_restore(), self.terminal.show_cursor());
    }
}
