//! Agents on microcontrollers: images, UF2 files, and a board at the end of a serial port.

mod connection;
mod elf;
pub(crate) mod image;
pub(crate) mod uf2;

use lanefall_engine::link::{CHUNK, Ending, GameSetup, Info, Moves, Reply, Request, Settings};

use crate::error::{Error, Result};
use connection::Connection;

/// A board that has answered.
pub(crate) struct Device {
    connection: Connection,
    /// What it said at first.
    pub info: Info,
}

impl Device {
    pub fn open(port: &str) -> Result<Self> {
        let mut connection = Connection::open(port)?;
        match connection.ask(&Request::Info)? {
            Reply::Info(info) => Ok(Self { connection, info }),
            _ => Err(connection.confused()),
        }
    }

    /// The settings of the agent in play.
    pub fn settings(&self) -> Result<Settings> {
        let newer = "the board's agent has settings that need a newer `lanefall`";
        Settings::from_bytes(self.info.agent.settings).map_err(|_| Error::failed(newer))
    }

    /// Stores an image and reads it back. `progress` is told of the bytes that go either way.
    pub fn store(&mut self, image: &[u8], progress: impl Fn(usize)) -> Result<()> {
        let parts = (0..).step_by(CHUNK).zip(image.chunks(CHUNK));
        self.order(&Request::Begin { length: image.len().try_into().unwrap_or(u32::MAX) })?;
        for (offset, part) in parts.clone() {
            self.order(&Request::Write { offset, bytes: part.iter().copied().collect() })?;
            progress(part.len());
        }
        self.order(&Request::Commit)?;
        for (offset, part) in parts {
            match self.connection.ask(&Request::Read { offset })? {
                Reply::Bytes(bytes) if bytes == part => progress(part.len()),
                _ => return Err(Error::failed("what the board read back is not what was sent")),
            }
        }
        Ok(())
    }

    /// Has the board play a game at full speed, and hands on its moves as they come.
    pub fn play(
        &mut self,
        setup: GameSetup,
        mut take: impl FnMut(Moves) -> Result<()>,
    ) -> Result<Ending> {
        self.order(&Request::Start(setup))?;
        if Settings::from_bytes(setup.settings).is_ok_and(|settings| settings.search.depth() > 2) {
            self.connection.expect_long_thoughts();
        }
        loop {
            match self.connection.ask(&Request::Advance)? {
                Reply::Moves(moves) => take(moves)?,
                Reply::Over(ending) => return Ok(ending),
                _ => return Err(self.connection.confused()),
            }
        }
    }

    fn order(&mut self, request: &Request) -> Result<()> {
        match self.connection.ask(request)? {
            Reply::Done => Ok(()),
            _ => Err(self.connection.confused()),
        }
    }
}
