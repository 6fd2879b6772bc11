//! Checks that the bot either refuses a line, or answers it with JSON.

#![no_main]

use lanefall::AgentFile;
use lanefall::engine::{Feature, RuleSet, Rules};
use lanefall::unstable::{Bot, Response};

/// A game whose rows are the first bytes, and moves made of the others. The fuzzer would seldom find
/// such messages by itself.
fn game(bytes: &[u8]) -> Vec<String> {
    let (rows, moves) = bytes.split_at(bytes.len() / 2);
    let row = |&bits: &u8| {
        let cells: Vec<_> =
            (0..10).map(|x| if bits >> (x % 8) & 1 == 1 { "1" } else { "null" }).collect();
        format!("[{}]", cells.join(","))
    };
    let board = rows.iter().take(41).map(row).collect::<Vec<_>>().join(",");
    let start =
        format!(r#"{{"type": "start", "queue": ["I", "T", "I", "T"], "board": [{board}]}}"#);
    let play = |&[shape, x, y]: &[u8; 3]| {
        let piece = ["I", "T"][usize::from(shape % 2)];
        let orientation = ["north", "east", "south", "west"][usize::from(shape / 2 % 4)];
        let (x, y) = (x.cast_signed(), y.cast_signed());
        let location =
            format!(r#"{{"type": "{piece}", "orientation": "{orientation}", "x": {x}, "y": {y}}}"#);
        format!(r#"{{"type": "play", "move": {{"location": {location}}}}}"#)
    };
    let moves = moves.as_chunks().0.iter().take(8).map(play);
    [start].into_iter().chain(moves).chain([r#"{"type": "suggest"}"#.into()]).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = AgentFile::new(&[(Feature::Holes, -1.0)]).unwrap();
    let (mut bot, _) = Bot::new(file.agent(), Rules::new(RuleSet::Guideline));
    let text = String::from_utf8_lossy(bytes);
    for line in game(bytes).iter().map(String::as_str).chain(text.lines()) {
        match bot.hear(line) {
            Ok(Response::Say(answer)) => assert!(answer.starts_with(r#"{"type":"#), "{answer}"),
            Ok(Response::Nothing | Response::Quit) => {}
            Ok(Response::Warn(cause)) => assert!(!cause.contains(char::is_control), "{cause:?}"),
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        }
    }
});
