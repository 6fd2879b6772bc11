//! Writes images.

use super::*;

/// Appends the image of an agent to `out`. A long name is cut short.
pub fn write_image(name: &str, rules: Rules, agent: &Agent<'_>, out: &mut impl Extend<u8>) {
    let (kind, parameters) = (agent.evaluator.model.kind() as u16, agent.evaluator.parameters);
    let length = HEADER + parameters.len();
    let name = &name[..name.floor_char_boundary(NAME.len())];

    let mut header = [0; HEADER];
    header[..MAGIC.len()].copy_from_slice(&MAGIC);
    header[LENGTH].copy_from_slice(&(length as u32).to_le_bytes());
    header[FORMAT].copy_from_slice(&NEWEST_FORMAT.to_le_bytes());
    header[KIND].copy_from_slice(&kind.to_le_bytes());
    header[SETTINGS].copy_from_slice(&PlaySettings { rules, search: agent.search }.to_bytes());
    header[NAME][..name.len()].copy_from_slice(name.as_bytes());

    let mut digest = CRC.digest();
    digest.update(&header[CHECKSUM.end..]);
    digest.update(parameters);
    header[CHECKSUM].copy_from_slice(&digest.finalize().to_le_bytes());
    out.extend(header.iter().chain(parameters).copied());
}
