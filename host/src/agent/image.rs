//! Turns an agent into an image: the checksummed bytes that a microcontroller plays from.

use lanefall_engine::{Agent, Rules};
use lanefall_protocol::write_image;

use super::file::{AgentFile, check_rules};
use crate::error::{InputError, InputErrorKind, message};

impl AgentFile {
    /// The agent's binary image, as `lanefall export` writes it. The image holds the agent's name,
    /// evaluators and search, and the `rules` that it is to play by.
    ///
    /// # Errors
    ///
    /// [`UnsuitableRules`](crate::InputErrorKind::UnsuitableRules), if the agent cannot play by `rules`,
    /// or if they have a [sequence of pieces](Rules::with_sequence), for which an image has no room.
    ///
    /// ```
    /// use lanefall::AgentFile;
    /// use lanefall::engine::{Image, Rules};
    ///
    /// let bytes = AgentFile::built_in("dt10")?.to_image(Rules::classic(10)?)?;
    /// let image = Image::parse(&bytes)?;
    /// assert_eq!((image.name(), image.rules().height()), ("dt10", 10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_image(&self, rules: Rules) -> Result<Vec<u8>, InputError> {
        image_of(self.name().unwrap_or_default(), &self.agent(), rules)
    }
}

/// Refuses rules that do not fit in the settings of an image, which are also what a board is sent.
pub(crate) fn check_storable(rules: Rules) -> Result<(), InputError> {
    let cause = message!([pieces] ": an image or a board has no room for a sequence of pieces; \
        both take " [piece_set]);
    match rules.sequence() {
        Some(_) => Err(InputError::new(InputErrorKind::UnsuitableRules, cause)),
        None => Ok(()),
    }
}

/// The image of any agent, including one that was itself read from an image.
pub(crate) fn image_of(name: &str, agent: &Agent<'_>, rules: Rules) -> Result<Vec<u8>, InputError> {
    check_rules(agent, rules)?;
    check_storable(rules)?;
    let mut bytes = Vec::new();
    write_image(name, rules, agent, &mut bytes);
    Ok(bytes)
}
