//! The buttons that an agent presses, frame by frame, and the panel of `lanefall watch` that shows them.

use lanefall_engine::unstable::{Buttons, TickGame, buttons_pressed, game_at};
use lanefall_engine::{Agent, Game, Placement};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// The name of each button that a network can press, and its symbol.
const PAD: [(&str, &str); 5] =
    [("left", "←"), ("right", "→"), ("down", "↓"), ("ccw", "↺"), ("cw", "↻")];

/// How many of the latest frames the panel lists.
const LISTED: usize = 16;

/// One frame of the console: where the piece is, and the buttons that the agent presses on seeing that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Press {
    pub falling: Placement,
    buttons: Buttons,
}

/// The frames of the agent's next move. There are none for an agent that does not press buttons.
pub(crate) fn next_move(agent: &Agent<'_>, game: &Game) -> Vec<Press> {
    let (position, mut presses) = (game.position(), Vec::new());
    let Some(mut ticks) = TickGame::new(game_at(*position)).filter(|_| !game.is_over()) else {
        return presses;
    };
    while let Some(falling) = ticks.falling()
        && let Some(buttons) = buttons_pressed(agent, position, falling)
    {
        presses.push(Press { falling, buttons });
        if ticks.tick(buttons).is_some() || ticks.game().is_over() {
            break;
        }
    }
    presses
}

/// Draws the pad as it is on the last of `presses`, and below it the frames that led there, newest first.
pub(super) fn panel(presses: &[Press]) -> Vec<Line<'static>> {
    let is_down = |press: &Press, name| press.buttons.names().any(|pressed| pressed == name);
    let key = |(name, symbol)| match presses.last().is_some_and(|now| is_down(now, name)) {
        true => format!("[{symbol}]").bold().reversed(),
        false => format!(" {symbol} ").dim(),
    };
    let frame = |(nth, press): (usize, &Press)| {
        let names: Vec<_> = press.buttons.names().collect();
        Line::from(vec![format!("{nth:>5}  ").dim(), Span::raw(names.join(" + "))])
    };
    let heading = [PAD.into_iter().map(key).collect(), Line::default(), "frame".dim().into()];
    heading.into_iter().chain(presses.iter().enumerate().rev().take(LISTED).map(frame)).collect()
}

#[cfg(test)]
mod tests {
    use lanefall_engine::GameId;

    use super::*;
    use crate::AgentFile;

    #[test]
    fn the_buttons_that_are_shown_make_the_agents_moves() {
        for name in ["neuro", "conv-buttons"] {
            let file = AgentFile::open(name).unwrap();
            let (agent, mut game) = (file.agent(), Game::new(file.rules(), GameId::new(0, 0)));
            let mut by_hand = TickGame::new(game.clone()).unwrap();
            for _ in 0..15 {
                let presses = next_move(&agent, &game);
                let locked: Vec<_> =
                    presses.iter().filter_map(|press| by_hand.tick(press.buttons)).collect();
                assert_eq!(locked, [game.step(&agent).unwrap()], "{name}");
            }
        }
    }

    #[test]
    fn an_agent_that_chooses_placements_presses_none() {
        let file = AgentFile::open("nes").unwrap();
        assert!(next_move(&file.agent(), &Game::new(file.rules(), GameId::new(0, 0))).is_empty());
    }
}
