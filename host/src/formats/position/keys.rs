//! The keys of a position, under Lanefall's names and those of other programs.

use serde_json::{Map, Value};

use crate::error::{InputError, Message, invalid, message};
use crate::formats::Result;
use crate::{names, text};

/// Each key, and the [squashed](names::squash) names that other programs have for it.
const KEYS: [(&str, &[&str]); 12] = [
    ("rows", &["board", "field", "grid", "matrix"]),
    ("piece", &["currentpiece", "current"]),
    ("height", &[]),
    ("level", &[]),
    ("lines", &[]),
    ("tap_hz", &["taphz", "inputframetimeline"]),
    ("reaction_frames", &["reactionframes", "reactiontime"]),
    ("preview", &["next", "nextpiece", "nextpieces", "queue", "nextqueue"]),
    ("hold", &["held", "holdpiece", "heldpiece"]),
    ("combo", &["combocount", "ren"]),
    ("back_to_back", &["backtoback", "b2b"]),
    ("bag", &["bagstate"]),
];

/// The names of other programs that are everyday words, which an object may well use for something else.
const EVERYDAY_WORDS: [&str; 8] =
    ["board", "field", "grid", "matrix", "current", "next", "queue", "held"];

/// The entries of a JSON object that have not been used yet, and the warnings about the others.
pub(super) struct Keys {
    entries: Map<String, Value>,
    pub warnings: Vec<Message>,
}

impl Keys {
    /// Refuses an object that has one of Lanefall's keys in two spellings. An entry whose value is
    /// `null` counts as missing.
    pub fn new(mut entries: Map<String, Value>) -> Result<Self> {
        for (key, _) in KEYS {
            if entries.keys().filter(|typed| names::fold(typed) == key).count() > 1 {
                return Err(invalid!("`{key}` is given twice"));
            }
        }
        entries.retain(|_, value| !value.is_null());
        Ok(Self { entries, warnings: Vec::new() })
    }

    /// Takes out the entry for `key`, and reads its value.
    ///
    /// Lanefall's own name for the key wins over any other. A bad value is an error, unless its name is one of
    /// the [`EVERYDAY_WORDS`].
    pub fn take<T>(&mut self, key: &str, read: impl Fn(&Value) -> Result<T>) -> Result<Option<T>> {
        let own = self.entries.keys().find(|typed| names::fold(typed) == key).cloned();
        if let Some(value) = own.and_then(|typed| self.entries.remove(&typed)) {
            return read(&value).map(Some).map_err(|error| error.within(format!("`{key}`")));
        }
        let other = self.entries.keys().find(|typed| meaning(typed) == Some(key)).cloned();
        let Some((typed, value)) = other.and_then(|typed| self.entries.remove_entry(&typed)) else {
            return Ok(None);
        };
        let is_ambiguous = EVERYDAY_WORDS.contains(&names::squash(&typed).as_str());
        let typed = text::excerpt(&typed);
        if !is_ambiguous {
            return read(&value).map(Some).map_err(|error| error.within(format!("`{typed}`")));
        }
        let warn = |error: InputError| {
            self.warnings.push(message!("`{typed}` is ignored: as `{key}`, {error}"));
        };
        Ok(read(&value).map_err(warn).ok())
    }

    /// Takes out every entry for some `keys`, with a warning that gives the `reason` for ignoring it.
    pub fn ignore(&mut self, keys: &[&str], reason: Message) {
        self.entries.retain(|typed, _| {
            let is_ignored = meaning(typed).is_some_and(|key| keys.contains(&key));
            if is_ignored {
                let typed = text::excerpt(typed);
                self.warnings.push(message! { "`{typed}` is ignored: " (reason.clone()) });
            }
            !is_ignored
        });
    }

    /// Returns the warnings, with one more for each entry that was not taken out.
    pub fn finish(mut self) -> Vec<Message> {
        let valid = KEYS.map(|(key, _)| key);
        self.warnings.extend(self.entries.keys().map(|typed| {
            let reason = match meaning(typed) {
                Some(key) => format!("another key gives `{key}`"),
                None => format!("a position has no such key{}", names::hint(typed, &valid)),
            };
            format!("`{}` is ignored: {reason}", text::excerpt(typed)).into()
        }));
        self.warnings
    }
}

/// The key that a typed name stands for.
fn meaning(typed: &str) -> Option<&'static str> {
    let (folded, squashed) = (names::fold(typed), names::squash(typed));
    let found =
        KEYS.iter().find(|(key, others)| folded == *key || others.contains(&squashed.as_str()));
    found.map(|&(key, _)| key)
}
