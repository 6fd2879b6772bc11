//! Converts a page of a fumen to the JSON form, as a moment of the game that the other pages show.

use lanefall_engine::{Board, Piece, Position, RuleSet, Rules, Spin};
use serde_json::{Value, json};

use super::json::has_bag;
use crate::formats::fumen::{Clear, Page};

/// The piece to place is a `letter` that was typed after the fumen, or else the current piece of a quiz in the
/// comments, or else the page's piece. In the last case, the pages that follow give the preview.
pub(super) fn to_json(page: Page, letter: Option<char>, rules: Rules) -> Value {
    let Page { rows, piece, quiz, past, following } = page;
    let shown = piece.map(Piece::letter);
    let current = letter.or(quiz.current).or(shown);
    let coming = match quiz.current.is_none() && current == shown {
        true => following.into_iter().map(Piece::letter).collect(),
        false => quiz.preview,
    };
    let preview: String = coming.into_iter().take(rules.preview().into()).collect();
    let mut position = json!({ "rows": rows, "piece": current, "hold": quiz.held });
    if !preview.is_empty() {
        position["preview"] = preview.as_str().into();
    }
    if has_bag(rules) && letter.is_none() && past.locked != [0; 7] {
        let seen = preview.chars().chain(current).chain(quiz.held);
        position["bag"] = left_in_bag(past.locked, seen).into();
    }
    match rules.set() {
        RuleSet::Nes => position["lines"] = past.lines.into(),
        RuleSet::Guideline => {
            position["combo"] = past.combo.into();
            position["back_to_back"] =
                past.last_clear.is_some_and(|clear| is_difficult(&clear, rules)).into();
        }
        _ => {}
    }
    position
}

/// The letters that are left in the 7-bag after the pieces that were `locked` and the others that have been
/// `seen`. Returns `None` if no series of bags would have dealt them.
fn left_in_bag(locked: [u32; 7], seen: impl Iterator<Item = char>) -> Option<String> {
    let mut dealt = locked;
    seen.filter_map(Piece::from_letter).for_each(|piece| dealt[piece as usize] += 1);
    let whole_bags = *dealt.iter().min()?;
    let left = Piece::ALL.into_iter().filter(|&piece| dealt[piece as usize] == whole_bags);
    dealt.iter().all(|&count| count <= whole_bags + 1).then(|| left.map(Piece::letter).collect())
}

/// Whether a clear was a tetris or a spin. A fumen does not tell how a piece came to its place, so the piece is
/// taken to have spun if it could.
fn is_difficult(clear: &Clear, rules: Rules) -> bool {
    let board = Board::from_picture(&clear.rows_before).ok();
    let before = board.and_then(|board| Position::new(rules, &board, clear.placement.piece()).ok());
    let mut placements = before.iter().flat_map(Position::placements);
    clear.lines == 4
        || placements.any(|one| one.cells() == clear.placement.cells() && one.spin() != Spin::None)
}

#[cfg(test)]
mod tests {
    use lanefall_engine::{Game, GameId};

    use super::super::{Defaults, Reader};
    use super::*;
    use crate::AgentFile;
    use crate::formats::fumen::{PageChoice, link};
    use crate::scene::Scene;

    /// These games have new levels, holds, bags, combos and spins.
    #[test]
    fn an_agent_ranks_each_page_of_its_game_as_it_ranked_that_position() {
        for (name, rules, pieces) in [
            ("nes", Rules::new(RuleSet::Nes).with_tap_hz(20).unwrap(), 350),
            ("versus", Rules::new(RuleSet::Guideline), 140),
            ("dt20", Rules::new(RuleSet::Marathon), 40),
            ("dt20", Rules::default().with_hold(true), 70),
        ] {
            let file = AgentFile::built_in(name).unwrap();
            let search = lanefall_engine::Search::to_depth(2).unwrap().with_beam(2.try_into().ok());
            let agent = file.agent().with_search(search);
            let mut game = Game::new(rules, GameId::new(3, 0));
            let (mut scenes, mut positions) = (vec![Scene::new(&game)], Vec::new());
            for _ in 0..pieces {
                positions.push(*game.position());
                let played = game.step(&agent);
                Scene::record(&mut scenes, &game, played);
            }
            let link = link(&scenes);
            for (page, position) in (1..).zip(positions) {
                let defaults = Defaults { rules, piece: None, level: None };
                let mut reader = Reader::with_defaults(
                    link.as_bytes(),
                    defaults,
                    Some(PageChoice::Number(page)),
                );
                let read = reader.next().unwrap().unwrap();
                assert!(agent.rank(&read).eq(agent.rank(&position)), "{name}, page {page}");
                assert_eq!(reader.take_warnings(), []);
            }
        }
    }
}
