//! Writes images.

use super::*;

/// Appends the image of an agent to `out`. A long name is cut short.
pub fn write_image(name: &str, rules: Rules, agent: &Agent<'_>, out: &mut impl Extend<u8>) {
    let parts =
        [Some(agent.evaluator), agent.high_levels[0], agent.high_levels[1]].map(|evaluator| {
            evaluator.map_or((0, &[][..]), |one| (one.model.kind() as u16, one.parameters))
        });
    let labels = parts.map(|(kind, bytes)| [kind.into(), bytes.len() as u32].map(u32::to_le_bytes));
    let labelled =
        [0, 1, 2].map(|gravity_tier| [labels[gravity_tier].as_flattened(), parts[gravity_tier].1]);
    let (kind, parameters) = match agent.high_levels {
        [None, None] => (parts[0].0, &labelled[0][1..]),
        _ => (BY_LEVEL, labelled.as_flattened()),
    };
    let length = HEADER + parameters.iter().map(|part| part.len()).sum::<usize>();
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
    parameters.iter().for_each(|part| digest.update(part));
    header[CHECKSUM].copy_from_slice(&digest.finalize().to_le_bytes());
    out.extend(header.iter().chain(parameters.iter().copied().flatten()).copied());
}
