//! Checks that any bytes either give positions that can be played, or an error that names a line.

#![no_main]

use lanefall::engine::{Piece, RuleSet, Rules};
use lanefall::unstable::PositionReader;

fn check(bytes: &[u8]) {
    // The length picks the settings, so that the bytes can be any sample of input.
    let rules = Rules::new(RuleSet::ALL[bytes.len() % RuleSet::ALL.len()]);
    let piece = bytes.len().is_multiple_of(3).then_some(Piece::O);
    let mut reader = PositionReader::new(bytes, rules, piece, bytes.len() % 5 < 3);
    let mut messages = Vec::new();
    for position in reader.by_ref().take(4) {
        match position {
            Ok(position) => {
                assert!(position.placements().take(2).all(|one| position.after(one).is_some()));
            }
            Err(cause) => messages.push(cause.message().clone()),
        }
    }
    for message in messages.into_iter().chain(reader.take_warnings()) {
        let message = message.to_string();
        assert!(message.starts_with("line ") && !message.contains(char::is_control), "{message:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    // Also after the start of each form, so that the fuzzer need not find those.
    for start in
        ["v115@", "v110@", "v115@vh", "board=", r#"{"piece": "T", "board": "#, r#"{"rows": [], ""#]
    {
        check(&[start.as_bytes(), bytes].concat());
    }
});
