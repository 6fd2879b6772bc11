//! Tests of the engine through its public interface, against things it did not compute.

mod arbitrary;
mod backends;
mod beam;
mod betatetris;
#[cfg(feature = "simd")]
mod classic_games;
mod competition;
mod display;
mod garbage;
mod golden;
mod image;
mod learned;
mod lookahead;
mod movegen;
mod nes_frames;
mod network;
mod oracle;
mod own_moves;
mod pieces;
mod preview;
mod reference;
mod scoring;
mod srs;
mod terms;
mod versus_network;
mod windows;
