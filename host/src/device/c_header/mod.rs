//! Writes an agent as one C header, which also holds a classic game.
//!
//! The game and the search are `template.h`. The features are not written there: the engine runs their one definition on
//! symbols, and [`formula`] prints what that did.

mod custom;
mod features;
mod formula;
mod network;
mod range;

use std::fmt::Display;

use lanefall_engine::unstable::symbolic::WeightedSum;
use lanefall_engine::{Board, Image, Lookahead, Piece, Position, RuleSet, Rules, Search, WIDTH};

use crate::AgentFile;
use crate::error::{Error, InputError, InputErrorKind, Result, message};

/// What a search counts for each move but its last, if the agent is a weighted sum.
const LINEAR_REWARD: &str = "#define lanefall_reward lanefall_move_sum\n";

impl AgentFile {
    /// The agent as a C header, as `lanefall export --out agent.h` writes it.
    ///
    /// # Errors
    ///
    /// A header holds only a weighted sum or a value network, under classic rules without hold, and searches at most
    /// two pieces deep, with no beam.
    ///
    /// ```
    /// let file = lanefall::AgentFile::built_in("dt20")?;
    /// assert!(file.to_c_header(file.rules())?.contains("lanefall_step"));
    /// # Ok::<(), lanefall::Error>(())
    /// ```
    pub fn to_c_header(&self, rules: Rules) -> Result<String> {
        c_header(&self.to_image(rules)?)
    }
}

/// The text of the C header for the agent in an image.
pub fn c_header(image: &[u8]) -> Result<String> {
    let image = Image::parse(image).map_err(Error::input)?;
    let (agent, rules) = (image.agent(), image.rules());
    let Some(sum) = WeightedSum::of(&agent) else {
        return Err(Error::input(
            "a C header holds one weighted sum of features or one [network], and this agent is neither; \
            an image, such as agent.bin, holds any agent",
        ));
    };
    let search = agent.search();
    check(rules, search)?;
    let features = features::weighted_sum(&sum).ok_or_else(|| {
        Error::input("a C header cannot hold the program of this agent's own features")
    })?;
    let rest = sum
        .network()
        .map_or(LINEAR_REWARD.into(), |(header, rows)| network::network(&header, rows));
    let is_dealt = |&piece: &Piece| rules.piece_set().is_none_or(|set| set.contains(piece));
    let dealt: String = Piece::ALL.into_iter().filter(is_dealt).map(Piece::letter).collect();
    Ok(fill(
        include_str!("template.h"),
        &[
            ("VERSION", &env!("CARGO_PKG_VERSION")),
            ("NAME", &string_literal(image.name())),
            ("WIDTH", &WIDTH),
            ("HEIGHT", &rules.height()),
            ("DEALT", &dealt),
            ("DEPTH", &search.depth()),
            ("SEES_NEXT", &rules.preview().min(1)),
            ("FEARS_WORST", &u8::from(search.lookahead() == Lookahead::Worst)),
            ("PIECES", &Piece::ALL.map(piece_entry).join("\n")),
            ("AGENT", &(features + &rest)),
        ],
    ))
}

/// Refuses the rules and the searches that the template does not have, and names every setting to change.
fn check(rules: Rules, search: Search) -> Result<(), InputError> {
    let is_deep = search.depth() > 1;
    let limits = [
        (
            rules.set() != RuleSet::Classic,
            format!("the {} rules", rules.set()),
            message!([rules = "classic"]),
        ),
        (rules.has_hold(), "hold".into(), message!([hold = false])),
        (
            search.depth() > 2,
            format!("a search of depth {}", search.depth()),
            message!([depth = 2]),
        ),
        (is_deep && search.beam().is_some(), "a beam".into(), message!([beam = 0])),
        (
            is_deep && search.lookahead() == Lookahead::Queue,
            "a search through the queue".into(),
            message!([lookahead = "mean"]),
        ),
    ];
    let (mut lacks, mut advice) = (Vec::new(), message!("; use"));
    for (_, lack, setting) in limits.into_iter().filter(|limit| limit.0) {
        lacks.push(lack);
        advice = message!((advice) " " (setting));
    }
    if lacks.is_empty() {
        return Ok(());
    }
    let lacks = lacks.join(", or ");
    let cause = message!("a C header cannot play with {lacks}"(advice));
    Err(InputError::new(InputErrorKind::UnsuitableRules, cause))
}

/// A piece's line in the table `lanefall_pieces`.
fn piece_entry(piece: Piece) -> String {
    let position =
        Position::new(Rules::default(), &Board::EMPTY, piece).expect("the board is empty");
    let mut shapes = [0u16; 4];
    for placement in position.placements().filter(|placement| placement.column() == 0) {
        let bits = placement.cells().map(|[x, y]| 1 << (4 * x + 3 - y));
        shapes[usize::from(placement.rotation())] = bits.iter().sum();
    }
    let shapes = listed(shapes.map(|shape| format!("{shape:#06x}")));
    format!("    {{'{piece}', {{{shapes}}}, {{{}}}}},", listed(piece.colour()))
}

/// A text as a C string. Every byte that could end the string, or be part of a trigraph, is escaped.
fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b' ' | b'-' | b'_' | b'.' => {
            char::from(byte).into()
        }
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

fn listed(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Replaces each `@NAME@` in a template by its value.
fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let value =
        |name| values.iter().find(|value| value.0 == name).expect("each name has a value").1;
    let part =
        |(index, part)| if index % 2 == 0 { String::from(part) } else { value(part).to_string() };
    template.split('@').enumerate().map(part).collect()
}
