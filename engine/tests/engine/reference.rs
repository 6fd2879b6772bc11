//! Features against values that mdptetris computed.

use std::collections::BTreeMap;

use lanefall_engine::{Agent, Backend, Board, Feature, Piece, Position, Rules, Weights};

#[derive(serde::Deserialize)]
struct Case {
    height: u8,
    rows: Vec<String>,
    piece: char,
    cells: [[u8; 2]; 4],
    lines: u8,
    features: BTreeMap<String, f64>,
}

#[test]
fn all_200_cases_match_on_every_back_end() {
    let lines: Vec<_> = include_str!("../data/features.jsonl").lines().collect();
    assert_eq!(lines.len(), 200);
    for line in lines {
        let mut case: Case = serde_json::from_str(line).unwrap();
        case.cells.sort();
        let board = Board::from_picture(&case.rows).unwrap();
        let piece = Piece::from_letter(case.piece).unwrap();
        let position = Position::new(Rules::classic(case.height).unwrap(), &board, piece).unwrap();
        let placement = position.placements().find(|p| p.cells() == case.cells).expect(line);
        assert_eq!(position.after(placement).unwrap().0.lines(), case.lines, "{line}");

        for (name, expected) in case.features {
            let feature = Feature::from_name(&name).unwrap();
            assert_eq!(position.feature(placement, feature), Some(expected), "{name} of {line}");
            let weights = Weights::new(&[(feature, 32_760.0)]).unwrap();
            for backend in Backend::available() {
                let agent = Agent::new(weights.evaluator()).with_backend(backend);
                let ranked = agent.rank(&position).find(|r| r.placement == placement).unwrap();
                let value = ranked.value * weights.unit() / 32_760.0;
                assert_eq!(value, expected, "{name} on {backend} of {line}");
            }
        }
    }
}
