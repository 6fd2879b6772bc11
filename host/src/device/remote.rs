//! Talks to a board over its serial port: stores and reads its agent, and has it play games.

use std::ops::ControlFlow;
use std::time::Duration;

use lanefall_protocol::{
    CHUNK, GameResult, GameSetup, Info, Moves, PlaySettings, Reply, Request, SLOT_HEADER,
};

use super::connection::{Connection, TIMEOUT};
use super::firmware::BUNDLED_VERSION;
use crate::error::{Error, Result};

/// How long a board may be silent during a search of depth 3 or more, which is slow in an emulator.
const DEEP_SEARCH_TIMEOUT: Duration = Duration::from_secs(60);

/// A connection to a board that runs Lanefall's firmware.
pub(crate) struct RemoteDevice {
    connection: Connection,
    /// What the board said about itself when the connection was opened.
    pub info: Info,
}

impl RemoteDevice {
    pub fn open(port: &str) -> Result<Self> {
        Self::open_within(port, TIMEOUT)
    }

    /// Connects to a board, and gives up if its first answer takes longer than `timeout`.
    pub fn open_within(port: &str, timeout: Duration) -> Result<Self> {
        let mut connection = Connection::open(port, timeout)?;
        let Reply::Info(info) = connection.ask(&Request::Info)? else {
            return Err(connection.unexpected_reply());
        };
        connection.timeout = TIMEOUT;
        Ok(Self { connection, info })
    }

    /// The settings of the agent in play.
    pub fn settings(&self) -> Result<PlaySettings> {
        let newer = "the board's agent has settings that need a newer `lanefall`";
        PlaySettings::from_bytes(self.info.agent.settings).map_err(|_| Error::failed(newer))
    }

    /// Whether the board runs the firmware that comes with this program.
    pub fn has_bundled_firmware(&self) -> bool {
        self.info.version == BUNDLED_VERSION
    }

    /// Whether the board has a free slot that an image fits. The agent in play may fill both slots.
    pub fn can_store(&self, image: &[u8]) -> bool {
        let slot = self.info.hardware.slot_size(self.info.capacity as usize);
        SLOT_HEADER + image.len() <= slot && self.info.agent.length as usize <= slot
    }

    /// Stores an image, and reads it back to check it. `progress` is called with the length of each
    /// part that is sent or read.
    pub fn store(&mut self, image: &[u8], progress: impl Fn(usize)) -> Result<()> {
        self.command(&Request::Begin { length: image.len().try_into().unwrap_or(u32::MAX) })?;
        for (offset, part) in (0..).step_by(CHUNK).zip(image.chunks(CHUNK)) {
            self.command(&Request::Write { offset, bytes: part.iter().copied().collect() })?;
            progress(part.len());
        }
        self.command(&Request::Commit)?;
        match self.read_image(image.len(), progress)? == image {
            true => Ok(()),
            false => Err(Error::failed("what the board read back is not what was sent")),
        }
    }

    /// Reads the image of the board's current agent, stopping once it has `length` bytes.
    /// `progress` is called with the length of each part.
    pub fn read_image(&mut self, length: usize, progress: impl Fn(usize)) -> Result<Vec<u8>> {
        let mut image = Vec::new();
        while image.len() < length {
            match self.connection.ask(&Request::Read { offset: image.len() as u32 })? {
                Reply::Bytes(bytes) if bytes.is_empty() => break,
                Reply::Bytes(bytes) => {
                    progress(bytes.len());
                    image.extend(bytes);
                }
                _ => return Err(self.connection.unexpected_reply()),
            }
        }
        Ok(image)
    }

    /// Has the board play a game at full speed, and passes its moves to `take` as they come.
    pub fn play(
        &mut self,
        setup: GameSetup,
        mut take: impl FnMut(Moves) -> Result<()>,
    ) -> Result<GameResult> {
        self.start(setup)?;
        loop {
            match self.advance()? {
                ControlFlow::Continue(moves) => take(moves)?,
                ControlFlow::Break(result) => return Ok(result),
            }
        }
    }

    /// Has the board set up a game, which it plays as it is asked to [`advance`](Self::advance).
    pub fn start(&mut self, setup: GameSetup) -> Result<()> {
        self.command(&Request::Start(setup))?;
        if PlaySettings::from_bytes(setup.settings)
            .is_ok_and(|settings| settings.search.depth() > 2)
        {
            self.connection.timeout = DEEP_SEARCH_TIMEOUT;
        }
        Ok(())
    }

    pub fn advance(&mut self) -> Result<ControlFlow<GameResult, Moves>> {
        match self.connection.ask(&Request::Advance)? {
            Reply::Moves(moves) => Ok(ControlFlow::Continue(moves)),
            Reply::Over(result) => Ok(ControlFlow::Break(result)),
            _ => Err(self.connection.unexpected_reply()),
        }
    }

    fn command(&mut self, request: &Request) -> Result<()> {
        match self.connection.ask(request)? {
            Reply::Done => Ok(()),
            _ => Err(self.connection.unexpected_reply()),
        }
    }
}
