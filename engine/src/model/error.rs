//! The ways in which stored parameters, or the image around them, can be unusable.

/// Why some bytes are not an agent that this release can play.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize,
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ImageError {
    #[error("there is no agent image")]
    NotAnImage,
    #[error("the image is cut short, or its length is corrupt")]
    Truncated,
    #[error("the image is corrupt: its checksum is wrong")]
    Checksum,
    #[error("the image is corrupt: its checksum is right, but its contents make no sense")]
    Malformed,
    #[error("the image is in format {0}, which is too new for this version")]
    TooNew(u16),
    #[error("the image uses a kind of evaluator that this version lacks (number {0})")]
    UnknownEvaluator(u16),
    #[error("the image uses a feature that this version lacks (number {0})")]
    UnknownFeature(u8),
    #[error("the agent uses a rule or search setting that this version lacks (number {0})")]
    UnknownSetting(u8),
    #[error("the network uses a set of inputs that this version lacks (number {0})")]
    UnknownInputs(u8),
    #[error("the model's parameters are so large that its sums could overflow")]
    Overflow,
}
