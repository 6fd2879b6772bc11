//! Reads a position from a JSON object. Pictures and fumens are converted to such objects first.

use lanefall_engine::unstable::versus::{with_bag, with_chain};
use lanefall_engine::unstable::with_lines;
use lanefall_engine::{Board, BoardError, Piece, PieceSet, Position, RuleSet, Rules, RulesError};
use serde_json::Value;

use super::cells;
use super::keys::Keys;
use crate::error::{InputError, Message, invalid, message};
use crate::formats::Result;
use crate::text;

/// What a position has unless it says otherwise.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    pub rules: Rules,
    pub piece: Option<Piece>,
    /// The level under NES rules, which need not be one that a game can start at.
    pub level: Option<u8>,
}

/// Reads a position, and returns it with a warning for each key that had no effect.
pub(super) fn read(value: Value, defaults: Defaults) -> Result<(Position, Vec<Message>)> {
    let Value::Object(entries) = value else { return Err(invalid!("a position is a JSON object")) };
    let mut keys = Keys::new(entries)?;
    // If a key that is needed was given under another name, the warning says why it was not read.
    let missing = |keys: &Keys, message: Message| {
        let warnings = keys.warnings.iter().cloned();
        InputError::invalid(warnings.fold(message, |all, warning| all.then("; ").then(warning)))
    };
    let rows = keys.take("rows", cells::rows)?;
    let rows = rows.ok_or_else(|| missing(&keys, message!("`rows` is missing")))?;
    let refuse = |error| refuse_rows(error, &rows);
    let board = Board::from_picture(&rows).map_err(refuse)?;
    let piece = keys.take("piece", piece)?.or(defaults.piece).ok_or_else(|| {
        missing(
            &keys,
            message! { "`piece` is missing; give its letter after the board, or " [piece] },
        )
    })?;

    let rules = read_height(&mut keys, defaults.rules)?;
    let rules = read_nes_timing(&mut keys, rules)?;
    let position = Position::new(rules, &board, piece).map_err(refuse)?;
    let position = read_pieces(&mut keys, position)?;
    let position = read_level(&mut keys, position, defaults.level)?;
    let position = read_chain(&mut keys, position)?;
    Ok((position, keys.finish()))
}

/// Says why some rows are no board. A stack over an empty floor may be too high only because it is
/// upside down.
fn refuse_rows(error: BoardError, rows: &[String]) -> InputError {
    let hangs = rows.last().is_some_and(|row| !row.contains('#'));
    let is_too_high = matches!(error, BoardError::TooHigh { .. });
    let advice = if hangs && is_too_high { "; rows go top first" } else { "" };
    invalid!("`rows`: {error}{advice}")
}

/// Whether the rules are of a `set`. If they are not, this ignores the keys that count only under that set.
fn is_under(set: RuleSet, rules: Rules, keys: &mut Keys, its_keys: &[&str]) -> bool {
    if rules.set() != set {
        keys.ignore(its_keys, message!("it counts only under the `{set}` rules"));
    }
    rules.set() == set
}

fn read_height(keys: &mut Keys, rules: Rules) -> Result<Rules> {
    let Some(height) = keys.take("height", small_number)? else { return Ok(rules) };
    rules.with_height(height).or_else(|error| {
        if rules.set() == RuleSet::Classic {
            return Err(invalid!("`height`: {error}"));
        }
        keys.warnings.push(message!("`height` is ignored: only `classic` rules can change it"));
        Ok(rules)
    })
}

/// Applies the tap rate and the reaction time.
fn read_nes_timing(keys: &mut Keys, mut rules: Rules) -> Result<Rules> {
    if !is_under(RuleSet::Nes, rules, keys, &["tap_hz", "reaction_frames"]) {
        return Ok(rules);
    }
    let refuse = |error: RulesError| InputError::invalid(error.to_string());
    let with_rate = |value: &Value| {
        let (hz, is_exact) = tap_rate(value)?;
        Ok((rules.with_tap_hz(hz).map_err(refuse)?, hz, is_exact))
    };
    if let Some((changed, hz, is_exact)) = keys.take("tap_hz", with_rate)? {
        rules = changed;
        keys.warnings.extend((!is_exact).then(|| {
            message!("the timeline of taps is not one of the tap rates, and is read as {hz} Hz")
        }));
    }
    let with_reaction =
        |value: &Value| rules.with_reaction_frames(small_number(value)?).map_err(refuse);
    Ok(keys.take("reaction_frames", with_reaction)?.unwrap_or(rules))
}

/// Applies the hold, the preview and what is left of the 7-bag after the preview.
fn read_pieces(keys: &mut Keys, mut position: Position) -> Result<Position> {
    let rules = position.rules();
    if rules.has_hold() {
        position = position.with_held(keys.take("hold", held_piece)?.flatten());
    } else {
        keys.ignore(&["hold"], message! { "the rules have no hold; add " [hold = true] });
    }
    if rules.preview() > 0 {
        let preview = keys.take("preview", |value| pieces(value, rules.preview()))?;
        position = position.with_preview(preview.unwrap_or_default());
    } else {
        keys.ignore(&["preview"], message! { "the rules have no preview; add " [preview] });
    }
    if !has_bag(rules) {
        keys.ignore(&["bag"], message!("the rules do not deal from a 7-bag"));
    } else if let Some(left) = keys.take("bag", |value| pieces(value, u8::MAX))? {
        position = with_bag(position, PieceSet::new(left).or(PieceSet::new(Piece::ALL)));
    }
    Ok(position)
}

/// Whether some rules deal from a 7-bag.
pub(super) fn has_bag(rules: Rules) -> bool {
    let has_own_randomizer = rules.piece_set().is_none() && rules.sequence().is_none();
    has_own_randomizer && matches!(rules.set(), RuleSet::Marathon | RuleSet::Guideline)
}

/// Applies the level and the lines so far, which say how soon the level goes up.
fn read_level(keys: &mut Keys, position: Position, default: Option<u8>) -> Result<Position> {
    let rules = position.rules();
    if !is_under(RuleSet::Nes, rules, keys, &["level", "lines"]) {
        return Ok(position);
    }
    let level = keys.take("level", small_number)?.or(default);
    let lines = keys.take("lines", |value| whole_number(value, u16::MAX))?.unwrap_or(0);
    let usual = with_lines(position, rules.first_level(), lines);
    let Some(level) = level else { return Ok(usual) };
    // The game need not have begun at the first level of the rules.
    let first_levels = [rules.first_level(), level, 18, 19, 29].into_iter();
    let games = first_levels.filter(|&first| rules.with_first_level(first).is_ok());
    let mut games = games.map(|first| with_lines(position, first, lines));
    let same_level = games.find(|game| lines > 0 && game.level() == u32::from(level));
    Ok(same_level.unwrap_or(position.with_level(level.into())))
}

/// Applies the combo and the back-to-back.
fn read_chain(keys: &mut Keys, position: Position) -> Result<Position> {
    if !is_under(RuleSet::Guideline, position.rules(), keys, &["combo", "back_to_back"]) {
        return Ok(position);
    }
    let combo = keys.take("combo", small_number)?.unwrap_or(0);
    Ok(with_chain(position, combo, keys.take("back_to_back", yes_or_no)?.unwrap_or(false)))
}

/// Reads the taps a second, or one of StackRabbit's timelines, and says whether the rate is exact.
///
/// A timeline repeats. It has an `X` for each frame with a tap, and a `.` or a `-` for each without. An uneven
/// one gets the rate of its longest gap.
fn tap_rate(value: &Value) -> Result<(u8, bool)> {
    let timeline = value.as_str().unwrap_or_default().trim().to_uppercase();
    let Some((lead, rest)) = timeline.split_once('X') else {
        return Ok((small_number(value)?, true));
    };
    if !timeline.chars().all(|frame| "X.-".contains(frame)) {
        let timeline = text::excerpt(&timeline);
        return Err(invalid!("`{timeline}` is no timeline, which has only `X`, `.` and `-`"));
    }
    let gaps: Vec<_> = [rest, lead].concat().split('X').map(|gap| gap.len() + 1).collect();
    let frames = gaps.iter().fold(2, |longest, &gap| gap.max(longest)).min(6);
    Ok((60 / frames as u8, gaps.iter().all(|&gap| gap == frames)))
}

/// Reads the letter of a piece.
pub(crate) fn letter(text: &str) -> Result<Piece> {
    text.trim().parse().ok().and_then(Piece::from_letter).ok_or_else(|| {
        let text = text::excerpt(text);
        invalid!("`{text}` is not a piece, which is one of I, O, T, S, Z, J, L")
    })
}

fn piece(value: &Value) -> Result<Piece> {
    value.as_str().map_or_else(|| letter(&value.to_string()), letter)
}

/// Reads the piece in hold, which an empty string says is none.
fn held_piece(value: &Value) -> Result<Option<Piece>> {
    if value == "" { Ok(None) } else { piece(value).map(Some) }
}

/// Reads the first `count` pieces of a list, or of a string of letters.
fn pieces(value: &Value, count: u8) -> Result<Vec<Piece>> {
    match value {
        Value::Array(list) => list.iter().take(count.into()).map(piece).collect(),
        Value::String(text) => {
            let letters = text.matches(|c: char| !c.is_whitespace() && c != ',');
            letters.take(count.into()).map(letter).collect()
        }
        _ => Err(invalid!("it must be letters, or a list of them")),
    }
}

/// Reads a switch. Some programs give the length of a chain of back-to-backs in its place.
fn yes_or_no(value: &Value) -> Result<bool> {
    let word = || value.as_str()?.trim().to_lowercase().parse().ok();
    let count = || small_number(value).ok().map(|count| count > 0);
    value.as_bool().or_else(word).or_else(count).ok_or_else(|| invalid!("it must be true or false"))
}

fn small_number(value: &Value) -> Result<u8> {
    whole_number(value, u8::MAX.into()).map(|number| number as u8)
}

/// Reads a whole number. Data frames often export 10 as `10.0`, and a query string has only `"10"`.
fn whole_number(value: &Value, most: u16) -> Result<u16> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    let number =
        number.filter(|number| number.fract() == 0.0 && (0.0..=most.into()).contains(number));
    number.map(|number| number as u16).ok_or_else(|| {
        let value = text::excerpt(&value.to_string());
        invalid!("`{value}` is not a whole number from 0 to {most}")
    })
}
