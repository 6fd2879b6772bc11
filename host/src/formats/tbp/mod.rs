//! A bot for the Tetris Bot Protocol: it answers one message at a time, and does no I/O.

mod game;
mod message;

use std::time::{Duration, Instant};

use lanefall_engine::unstable::placements_including_losing;
use lanefall_engine::{Agent, Placement, Position, Rules, Search};

use super::Result;
use crate::agent::thought::Thought;
use crate::error::{InputError, invalid};
use crate::text;
use game::Game;
use message::{FromBot, FromFrontend, Move};

/// The bot starts no expectimax search that is likely to take longer than this. Frontends expect an answer
/// within 100 ms.
const THINKING_TIME: Duration = Duration::from_millis(40);

/// The most moves in a suggestion, unless the user asks for another number. A frontend plays the first that it
/// finds legal, so the others are seldom needed. This many fit in the 4,096 bytes that some frontends read.
pub(crate) const USUAL_MOVES: usize = 40;

/// What to do after a message.
#[derive(Debug)]
pub enum Response {
    /// Wait for the next message.
    Nothing,
    /// Send this line of JSON to the frontend.
    Say(String),
    /// Tell the user this about the message, which was accepted.
    Warn(String),
    /// End the program.
    Quit,
}

/// The message that waits while the bot thinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    /// None has come.
    Nothing,
    /// The frontend asks for a move in the position that the bot is thinking about.
    Suggest,
    /// Any other message, which may change that position.
    Other,
}

impl Waiting {
    /// What a line from the frontend is.
    pub fn of(line: &str) -> Self {
        if matches!(serde_json::from_str(line), Ok(FromFrontend::Suggest)) {
            Self::Suggest
        } else {
            Self::Other
        }
    }
}

/// An agent, and the game that a frontend has started for it.
#[derive(Debug)]
pub struct Bot<'a> {
    agent: Agent<'a>,
    rules: Rules,
    /// The most moves in a suggestion.
    most_moves: usize,
    game: Option<Game>,
    /// What the agent has found out about the game's position, if it has a beam search.
    thought: Option<Thought>,
}

impl<'a> Bot<'a> {
    /// Makes a bot for some settings of the `guideline` rules, and also returns the `info` message that it must send first.
    pub fn new(agent: Agent<'a>, rules: Rules) -> (Self, Response) {
        let version = env!("CARGO_PKG_VERSION");
        let info = FromBot::Info {
            name: "Lanefall",
            version,
            author: "The Lanefall developers",
            features: [],
        };
        let thought = Thought::of(&agent);
        (Self { agent, rules, most_moves: USUAL_MOVES, game: None, thought }, say(&info))
    }

    /// Sets the most moves in a suggestion.
    #[must_use]
    pub fn with_most_moves(self, most_moves: usize) -> Self {
        Self { most_moves, ..self }
    }

    /// Searches the current position once more, with a larger budget. Returns false if there is nothing left
    /// to think about.
    ///
    /// The search is abandoned within microseconds once a message is `waiting`. Only the agent's own search,
    /// which comes first, goes on for a `suggest`, because the answer needs it.
    pub fn think(&mut self, waiting: &dyn Fn() -> Waiting) -> bool {
        let position = self.game.as_ref().and_then(Game::position_with_bag);
        let thought = self.thought.as_mut().filter(|thought| !thought.is_finished());
        let Some((thought, position)) = thought.zip(position) else { return false };
        let has_answer = thought.best().is_some();
        thought.go_on(&self.agent, &position, &|| match waiting() {
            Waiting::Nothing => false,
            Waiting::Suggest => has_answer,
            Waiting::Other => true,
        });
        true
    }

    /// Every move of the game, best first, or `None` if there is no piece to place.
    fn moves(&mut self) -> Option<Vec<Placement>> {
        if self.thought.as_ref().is_some_and(|thought| thought.best().is_none()) {
            self.think(&|| Waiting::Nothing);
        }
        let game = self.game.as_ref()?;
        let (whole, position) = (game.whole_position()?, game.position()?);
        let ranked = match self.thought.as_ref().and_then(Thought::best) {
            Some(best) => {
                joined(best.into(), rank(self.agent.with_search(Search::GREEDY), &position))
            }
            None => rank(self.agent, &position),
        };
        // Above solid garbage there is less room than the search saw, so some of its moves are not legal.
        let legal: Vec<_> = whole.placements().collect();
        let ranked = ranked.into_iter().filter_map(|one| game.on_whole_board(one));
        // Not every frontend ends the game when a piece locks above the field.
        Some(joined(
            ranked.filter(|one| legal.contains(one)).collect(),
            placements_including_losing(&whole),
        ))
    }

    /// Handles one line from the frontend. A line that gives an error does not change the game.
    pub fn hear(&mut self, line: &str) -> Result<Response> {
        let message = serde_json::from_str(line).map_err(|error| {
            InputError::invalid(text::printable(&text::in_plain_words(&error.to_string())))
        })?;
        if !matches!(message, FromFrontend::Suggest | FromFrontend::Rules | FromFrontend::Unknown) {
            self.thought.iter_mut().for_each(Thought::forget);
        }
        match (message, &mut self.game) {
            (FromFrontend::Rules, _) => return Ok(say(&FromBot::Ready)),
            // The frontend waits for an answer, so one is sent even if it has no moves.
            (FromFrontend::Suggest, _) => {
                let ranked = self.moves();
                return Ok(say(&FromBot::Suggestion {
                    moves: ranked
                        .into_iter()
                        .flatten()
                        .take(self.most_moves)
                        .map(Move::of)
                        .collect(),
                }));
            }
            (FromFrontend::Quit, _) => return Ok(Response::Quit),
            (FromFrontend::Start(start), game) => {
                let doubt = game.insert(Game::new(start, self.rules)?).doubt();
                return Ok(doubt.map_or(Response::Nothing, Response::Warn));
            }
            (FromFrontend::Stop, game) => *game = None,
            (FromFrontend::Play { r#move }, Some(game)) => {
                game.play(r#move).map_err(InputError::invalid)?;
            }
            (FromFrontend::NewPiece { piece }, Some(game)) => game.reveal(piece.0),
            (FromFrontend::Play { .. } | FromFrontend::NewPiece { .. }, None) => {
                return Err(invalid!("no game has been started"));
            }
            (FromFrontend::Unknown, _) => {}
        }
        Ok(Response::Nothing)
    }
}

fn say(message: &FromBot) -> Response {
    Response::Say(serde_json::to_string(message).expect("a message is plain data"))
}

/// Ranks the placements that do not lose, best first, by iterative deepening. It stops at the agent's depth, at the
/// end of the preview, or when the next depth would take too long.
fn rank(agent: Agent<'_>, position: &Position) -> Vec<Placement> {
    let search = agent.search();
    let deepest = search.depth().min(1 + position.preview().count() as u8);
    let mut ranked: Vec<Placement> = Vec::new();
    for depth in (1..=deepest).filter_map(|depth| Search::to_depth(depth).ok()) {
        let start = Instant::now();
        let deeper =
            agent.with_search(depth.with_lookahead(search.lookahead()).with_beam(search.beam()));
        // Placements outside the beam follow in their order from the last depth, in case the
        // frontend refuses all the better ones.
        ranked = joined(deeper.rank(position).map(|one| one.placement).collect(), ranked);
        // Estimate the cost of the next depth. The first hold of a game uses up a piece of the
        // preview, so the last piece of that search may be any of seven.
        let unknown = if position.held().is_none() { 7 } else { 1 };
        let width = search.beam().map_or(ranked.len(), |beam| ranked.len().min(beam.get().into()));
        if start.elapsed() * (width * unknown) as u32 > THINKING_TIME {
            break;
        }
    }
    ranked
}

/// Appends to `first` the placements of `others` that it does not have yet.
fn joined(
    mut first: Vec<Placement>,
    others: impl IntoIterator<Item = Placement>,
) -> Vec<Placement> {
    for placement in others {
        if !first.contains(&placement) {
            first.push(placement);
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use lanefall_engine::RuleSet;

    use super::*;
    use crate::AgentFile;

    const START: &str = r#"{"type": "start", "queue": ["L", "J", "T"], "hold": "S", "board": []}"#;

    #[test]
    fn thinking_ends_by_itself_and_gives_way_to_a_message_at_its_first_look() {
        let file = AgentFile::built_in("versus").unwrap();
        let (mut bot, _) = Bot::new(file.agent(), Rules::new(RuleSet::Guideline));
        assert!(!bot.think(&|| Waiting::Nothing));
        bot.hear(START).unwrap();

        // Thinks once, and tells whether there is an answer, and whether the search looked just once.
        let mut think = |waiting| {
            let looks = Cell::new(0);
            assert!(bot.think(&|| {
                looks.set(looks.get() + 1);
                waiting
            }));
            (bot.thought.as_ref().unwrap().best().is_some(), looks.get() == 1)
        };
        assert_eq!(think(Waiting::Other), (false, true));
        assert_eq!(think(Waiting::Suggest), (true, false));
        assert_eq!(think(Waiting::Suggest), (true, true));

        let searches = (0..100).take_while(|_| bot.think(&|| Waiting::Nothing)).count();
        assert!((1..10).contains(&searches));
        bot.hear(START).unwrap();
        assert!(bot.thought.unwrap().best().is_none());
    }
}
