//! The whole behaviour of a board: it answers the host, and otherwise plays for whoever watches.

use lanefall_engine::link::{
    CHUNK, Chunk, Ending, GameSetup, Hardware, Info, MoveRecord, Moves, PlaySettings, Refusal,
    Reply, Request,
};
use lanefall_engine::{Game, GameId, Move, Search};

use crate::link::Link;
use crate::player::{self, Interrupted};
use crate::shelf::Shelf;
use crate::{Panel, Port, Store};

/// The microseconds between moves of the device's own game.
const PACE: u64 = 200_000;

/// The microseconds that a lost game stays on show.
const LAST_LOOK: u64 = 3_000_000;

/// The microseconds after which the host gets its moves, even if there is room for more.
const BATCH_TIME: u64 = 100_000;

/// What a board knows about itself.
pub trait Vitals {
    /// Which board it is.
    const HARDWARE: Hardware;

    /// The microseconds since the last reset.
    fn micros(&self) -> u64;

    /// See [`Info::flash_used`].
    fn flash_used(&self) -> u32;

    /// See [`Info::ram_used`].
    fn ram_used(&self) -> u32;
}

/// What a [`Device`] has just done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// It carried out a request that changed nothing on show.
    Served,
    /// It refused a request.
    Refused(Refusal),
    /// It stored a new agent, and began again from game 0.
    Stored,
    /// It began the next of its own games.
    Began,
    /// It made a move in its own game.
    Moved,
    /// It lost its own game.
    Lost,
}

/// A board at work.
#[derive(Debug)]
pub struct Device<P, S, V> {
    link: Link<P>,
    shelf: Shelf<S>,
    vitals: V,
    /// The device's own games are those of seed 0, in order.
    number: u64,
    game: Game,
    last_move: Option<Move>,
    /// When the next move of that game is due.
    due: u64,
    /// The host's game, which is played only when the host asks.
    hosted: Option<(Game, Search)>,
}

impl<P: Port, S: Store, V: Vitals> Device<P, S, V> {
    /// Checks the stored agent, and sets up game 0.
    pub fn new(port: P, store: S, vitals: V) -> Self {
        let shelf = Shelf::new(store, V::HARDWARE);
        let game = Game::new(shelf.image().rules(), GameId::new(0, 0));
        let (link, due) = (Link::new(port), vitals.micros() + PACE);
        Self { link, shelf, vitals, number: 0, game, last_move: None, due, hosted: None }
    }

    /// Does the next thing. After `None`, the board may sleep until a byte comes or a few
    /// milliseconds pass.
    pub fn poll(&mut self) -> Option<Event> {
        if self.link.listen() {
            Some(self.answer_at_once().unwrap_or_else(|| self.advance()))
        } else if self.vitals.micros() >= self.due {
            self.play()
        } else {
            None
        }
    }

    /// What there is to show.
    #[inline(never)]
    pub fn panel(&self) -> Panel<'_> {
        Panel {
            name: self.shelf.image().name(),
            fallback: self.shelf.fallback,
            number: self.number,
            game: &self.game,
            last_move: self.last_move,
        }
    }

    fn play(&mut self) -> Option<Event> {
        if self.game.is_over() {
            self.begin(self.number + 1);
            return Some(Event::Began);
        }
        let agent = self.shelf.agent(None);
        let step = player::step(&mut self.game, &agent, &mut || self.link.listen());
        self.wait(if self.game.is_over() { LAST_LOOK } else { PACE });
        self.last_move = step.ok()?;
        Some(if self.game.is_over() { Event::Lost } else { Event::Moved })
    }

    #[inline(never)]
    fn begin(&mut self, number: u64) {
        self.game = Game::new(self.shelf.image().rules(), GameId::new(0, number));
        (self.number, self.last_move) = (number, None);
        self.wait(PACE);
    }

    /// Puts off the next move of the device's own game.
    fn wait(&mut self, micros: u64) {
        self.due = self.due.max(self.vitals.micros() + micros);
    }

    /// Answers the request that is waiting, unless it is for moves. Messages are large, so the
    /// functions that hold them are kept out of line, and off the stack while a search runs.
    #[inline(never)]
    fn answer_at_once(&mut self) -> Option<Event> {
        let request = self.link.take()?;
        let done = |()| Reply::Done;
        let reply = match request {
            Request::Advance => return None,
            Request::Info => Ok(Reply::Info(self.info())),
            Request::Read { offset } => Ok(Reply::Bytes(self.read(offset as usize))),
            Request::Begin { length } => self.shelf.store.begin(length as usize).map(done),
            Request::Write { offset, ref bytes } => {
                self.shelf.store.write(offset as usize, bytes).map(done)
            }
            Request::Commit => self.commit().map(done),
            Request::Start(ref setup) => self.start(setup).map(done),
        };
        Some(match self.reply(&reply.unwrap_or_else(Reply::Refused)) {
            Event::Served if matches!(request, Request::Commit) => Event::Stored,
            event => event,
        })
    }

    fn reply(&mut self, reply: &Reply) -> Event {
        self.link.reply(reply);
        // Any other request is one of a series, and the next should not have to wait for a search.
        if !matches!(reply, Reply::Info(_)) {
            self.wait(PACE);
        }
        if let Reply::Refused(refusal) = *reply { Event::Refused(refusal) } else { Event::Served }
    }

    fn info(&self) -> Info {
        Info {
            hardware: V::HARDWARE,
            version: env!("CARGO_PKG_VERSION").try_into().unwrap_or_default(),
            capacity: self.shelf.store.capacity() as u32,
            flash_used: self.vitals.flash_used(),
            ram_used: self.vitals.ram_used(),
            agent: self.shelf.describe(),
            game: self.number,
            pieces: self.game.outcome().pieces,
            lines: self.game.outcome().lines,
        }
    }

    fn read(&self, offset: usize) -> Chunk {
        self.shelf.image().as_bytes().iter().skip(offset).take(CHUNK).copied().collect()
    }

    fn commit(&mut self) -> Result<(), Refusal> {
        self.shelf.commit()?;
        self.hosted = None;
        self.begin(0);
        Ok(())
    }

    fn start(&mut self, setup: &GameSetup) -> Result<(), Refusal> {
        self.hosted = None;
        let PlaySettings { rules, search } = PlaySettings::from_bytes(setup.settings)?;
        V::HARDWARE.check(&self.shelf.agent(Some(search)), rules)?;
        self.hosted = Some((setup.start(rules), search));
        Ok(())
    }

    /// Plays the next few moves of the host's game.
    fn advance(&mut self) -> Event {
        let mut batch = Moves::default();
        while let Some((game, search)) = &mut self.hosted
            && !game.is_over()
            && !batch.moves.is_full()
            && batch.micros < BATCH_TIME
        {
            let agent = self.shelf.agent(Some(*search));
            let start = self.vitals.micros();
            match player::step(game, &agent, &mut || self.link.listen()) {
                Ok(Some(played)) => {
                    batch.micros += self.vitals.micros() - start;
                    batch.moves.extend([MoveRecord::new(played, game.outcome().score)]);
                }
                Ok(None) => {}
                // The host that asked has gone, and these moves with it.
                Err(Interrupted) => self.hosted = None,
            }
        }
        self.report(&batch)
    }

    #[inline(never)]
    fn report(&mut self, batch: &Moves) -> Event {
        let reply = match &self.hosted {
            None => Reply::Refused(Refusal::OutOfTurn),
            Some((game, _)) if batch.moves.is_empty() => Reply::Over(Ending::of(game)),
            Some(_) => Reply::Moves(batch.clone()),
        };
        self.reply(&reply)
    }
}
