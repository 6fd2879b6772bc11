//! Dense networks, surface models and button networks, against plain ones in wide numbers.

use lanefall_engine::unstable::learned::{BUTTONS, CELLS, Kind, Node, open, write_layer};
use lanefall_engine::unstable::{Buttons, TickGame, game_at};
use lanefall_engine::{
    Agent, Backend, Feature, Game, GameId, ImageError, Piece, Placement, Position, RuleSet, Rules,
    Search,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::arbitrary;

/// Draws numbers from `-size` to `size`.
pub fn numbers(seed: u64) -> impl FnMut(i32) -> i32 {
    let mut random = SplitMix64::seed_from_u64(seed);
    move |size| (random.next_u32() % (2 * size as u32 + 1)) as i32 - size
}

/// Each layer's shift, biases and weights.
struct Layers(Vec<(u8, Vec<i32>, Vec<i16>)>);

impl Layers {
    fn new(sizes: &[usize], seed: u64) -> Self {
        let mut draw = numbers(seed);
        let layer = |(nth, &[inputs, outputs]): (usize, &[usize; 2])| {
            let biases = (0..outputs).map(|_| draw(2000)).collect();
            // Small shifts at first, so that some units saturate.
            ([0, 7, 9, 9][nth], biases, (0..inputs * outputs).map(|_| draw(500) as i16).collect())
        };
        Self(sizes.array_windows().enumerate().map(layer).collect())
    }

    fn bytes(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        self.0
            .iter()
            .for_each(|(shift, biases, weights)| write_layer(*shift, biases, weights, &mut bytes));
        bytes
    }

    fn outputs(&self, mut units: Vec<i64>) -> Vec<i64> {
        for (nth, (shift, biases, weights)) in (1..).zip(&self.0) {
            let unit = |output: usize| {
                let products = units
                    .iter()
                    .enumerate()
                    .map(|(i, x)| x * i64::from(weights[i * biases.len() + output]));
                let sum = (i64::from(biases[output]) + products.sum::<i64>()) >> shift;
                if nth == self.0.len() { sum } else { sum.clamp(0, 32_767) }
            };
            units = (0..biases.len()).map(unit).collect();
        }
        units
    }
}

pub fn position() -> impl Strategy<Value = Position> {
    let grid = (4..=20usize).prop_flat_map(arbitrary::grid);
    (select(RuleSet::ALL), grid, arbitrary::piece()).prop_map(|(set, grid, piece)| {
        Position::new(Rules::new(set), &grid.board(), piece).unwrap()
    })
}

fn hidden() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..=40usize, Just(32), Just(128)], 1..=3)
}

pub fn assert_values(
    kind: Kind,
    bytes: &[u8],
    position: &Position,
    expected: impl Fn(Placement) -> i64,
) {
    for backend in Backend::available() {
        let agent = Agent::new(open(kind, bytes).unwrap()).with_backend(backend);
        let ranked: Vec<_> = agent.rank(position).collect();
        assert_eq!(ranked.len(), position.placements().count());
        for one in &ranked {
            assert_eq!(one.value, expected(one.placement) as f64, "{backend}: {one:?}");
        }
        assert_eq!(agent.choose(position), ranked.first().map(|best| best.placement));
    }
}

#[derive(Debug)]
enum Tree {
    Leaf(i32),
    Split(u8, u8, Box<[Tree; 2]>),
}

impl Tree {
    fn new(depth: u8, draw: &mut impl FnMut(i32) -> i32) -> Self {
        if depth == 0 || draw(2) == 0 {
            return Self::Leaf(draw(8_000_000));
        }
        let (predictor, threshold) = (27 + draw(27), 5 + draw(5));
        Self::Split(
            predictor as u8,
            threshold as u8,
            Box::new([(); 2].map(|()| Self::new(depth - 1, draw))),
        )
    }

    fn nodes(&self) -> Vec<Node> {
        match *self {
            Self::Leaf(value) => vec![Node::Leaf(value)],
            Self::Split(predictor, threshold, ref children) => {
                let [below, above] = children.each_ref().map(Self::nodes);
                [
                    vec![Node::Split { predictor, threshold, skip: 1 + below.len() as u16 }],
                    below,
                    above,
                ]
                .concat()
            }
        }
    }

    fn value(&self, predictors: &[i64]) -> i64 {
        match self {
            Self::Leaf(value) => (*value).into(),
            Self::Split(predictor, threshold, children) => children
                [usize::from(predictors[usize::from(*predictor)] > (*threshold).into())]
            .value(predictors),
        }
    }
}

fn surface_bytes(numbers: &[i32], trees: &[Vec<Node>]) -> Vec<u8> {
    let tree = |nodes: &Vec<Node>| {
        [
            vec![(nodes.len() as u32).to_le_bytes()],
            nodes.iter().map(|node| node.to_bytes()).collect(),
        ]
        .concat()
    };
    numbers
        .iter()
        .map(|number| number.to_le_bytes())
        .chain(trees.iter().flat_map(tree))
        .flatten()
        .collect()
}

fn weighted_surface_bytes(surface: &[u8], share: u32, weights: &[(Feature, i16)]) -> Vec<u8> {
    let term =
        |&(feature, weight): &(Feature, i16)| [feature as u8, weight as u8, (weight >> 8) as u8];
    let weights: Vec<_> = weights.iter().flat_map(term).collect();
    [&share.to_le_bytes(), &(surface.len() as u32).to_le_bytes(), surface, &weights].concat()
}

/// Plays the piece in hand a tick at a time, showing the network every cell on every tick.
fn steer(layers: &Layers, position: &Position) -> Option<Placement> {
    let (mut game, board) = (TickGame::new(game_at(*position)).unwrap(), position.board());
    while !game.game().is_over() {
        let is_locked = |cell: usize| {
            board.rows().get(cell / 10).is_some_and(|row| row >> (cell % 10) & 1 == 1)
        };
        let falling = game.falling().unwrap().cells();
        let input = |cell| {
            i64::from(falling.contains(&[(cell % 10) as u8, (cell / 10) as u8]))
                - i64::from(is_locked(cell))
        };
        let pressed = BUTTONS
            .into_iter()
            .zip(layers.outputs((0..CELLS).map(input).collect()))
            .filter(|button| button.1 > 0);
        if let Some(played) = game.tick(pressed.fold(Buttons::NONE, |all, button| all | button.0)) {
            return Some(played.placement());
        }
    }
    None
}

proptest! {
    #![proptest_config(arbitrary::config(150))]

    #[test]
    fn a_dense_network_equals_a_plain_one(
        position in position(),
        features in subsequence(Feature::ALL, 1..12).prop_shuffle(),
        hidden in hidden(),
        seed: u64,
    ) {
        let layers = Layers::new(&[&[features.len()], &hidden[..], &[1]].concat(), seed);
        let numbers = features.iter().map(|&feature| feature as u8);
        let bytes = layers.bytes([features.len() as u8].into_iter().chain(numbers).collect());
        assert_values(Kind::Dense, &bytes, &position, |placement| {
            let steps = |&feature: &Feature| position.feature(placement, feature).unwrap() * if feature == Feature::LandingHeight { 2.0 } else { 1.0 };
            layers.outputs(features.iter().map(|feature| steps(feature) as i64).collect())[0]
        });
    }

    #[test]
    fn a_surface_model_equals_a_plain_one(position in position(), count in 0..6usize, seed: u64) {
        let draw = &mut numbers(seed);
        let numbers: Vec<_> = (0..61).map(|_| draw(50_000)).collect();
        let trees: Vec<_> = (0..count).map(|_| Tree::new(5, draw)).collect();
        let bytes = surface_bytes(&numbers, &trees.iter().map(Tree::nodes).collect::<Vec<_>>());
        assert_values(Kind::Surface, &bytes, &position, |placement| {
            let (played, board) = position.after(placement).unwrap();
            let height = |x: usize| board.rows().iter().rposition(|row| row >> x & 1 == 1).map_or(0, |y| y as i64 + 1);
            let mut predictors: Vec<_> = (0..10).map(height).collect();
            let heights = predictors.clone();
            let windows = (2..=10).flat_map(|size| heights.windows(size));
            predictors.extend(windows.map(|window| window.iter().max().unwrap() - window.iter().min().unwrap()));

            let holes = heights.iter().sum::<i64>() - board.rows().iter().map(|row| i64::from(row.count_ones())).sum::<i64>();
            let reward = if played.lines() == 0 { 0 } else { numbers[1 + usize::from(played.lines())] };
            let linear: i64 = predictors.iter().zip(&numbers[6..]).map(|(x, &weight)| x * i64::from(weight)).sum();
            let of_trees: i64 = trees.iter().map(|tree| tree.value(&predictors)).sum();
            i64::from(numbers[0] + reward) - holes * i64::from(numbers[1]) + linear + of_trees
        });
    }

    #[test]
    fn weights_beside_a_surface_model_are_added_to_it(
        position in position(),
        features in subsequence(Feature::ALL, 1..12),
        share in 0..=1u32 << 30,
        seed: u64,
    ) {
        let draw = &mut numbers(seed);
        let surface = surface_bytes(&(0..61).map(|_| draw(50_000)).collect::<Vec<_>>(), &[Tree::new(4, draw).nodes()]);
        let weights: Vec<_> = features.iter().map(|&feature| (feature, draw(32_000) as i16)).collect();
        let alone: Vec<_> = Agent::new(open(Kind::Surface, &surface).unwrap()).rank(&position).collect();
        assert_values(Kind::WeightedSurface, &weighted_surface_bytes(&surface, share, &weights), &position, |placement| {
            let of_surface = alone.iter().find(|one| one.placement == placement).unwrap().value as i64;
            let steps = |feature| position.feature(placement, feature).unwrap() * if feature == Feature::LandingHeight { 2.0 } else { 1.0 };
            let sum: i64 = weights.iter().map(|&(feature, weight)| steps(feature) as i64 * i64::from(weight)).sum();
            (of_surface * ((1 << 30) - i64::from(share)) + sum * i64::from(share)).div_euclid(1 << 30)
        });
    }

    #[test]
    fn a_button_network_steers_as_a_plain_one(
        grid in (4..=20usize).prop_flat_map(arbitrary::grid),
        piece in arbitrary::piece(),
        level in select(&[9, 18, 19, 29][..]),
        hz in select(&[10, 12, 30][..]),
        hidden in hidden(),
        seed: u64,
    ) {
        let rules = Rules::new(RuleSet::Nes).with_first_level(level).unwrap().with_tap_hz(hz).unwrap();
        let position = Position::new(rules, &grid.board(), piece).unwrap();
        let layers = Layers::new(&[&[CELLS], &hidden[..], &[4]].concat(), seed);
        let (bytes, expected) = (layers.bytes(Vec::new()), steer(&layers, &position));
        for backend in Backend::available() {
            let agent = Agent::new(open(Kind::Buttons, &bytes).unwrap()).with_backend(backend);
            prop_assert_eq!(agent.choose(&position), expected);
            prop_assert!(agent.suits(rules) && !agent.suits(Rules::default()));
        }
        prop_assert!(expected.is_none_or(|placement| position.after(placement).is_some()));
    }

    #[test]
    fn damaged_parameters_are_refused_or_play(damage in vec((0..300usize, any::<u8>()), 1..4), seed: u64) {
        let tree = Tree::new(4, &mut numbers(seed)).nodes();
        for (kind, mut bytes) in [
            (Kind::Dense, Layers::new(&[3, 5, 1], seed).bytes(vec![3, 0, 9, 12])),
            (Kind::Buttons, Layers::new(&[CELLS, 3, 4], seed).bytes(Vec::new())),
            (Kind::Surface, surface_bytes(&[7; 61], std::slice::from_ref(&tree))),
            (Kind::WeightedSurface, weighted_surface_bytes(&surface_bytes(&[7; 61], &[]), 1 << 29, &[(Feature::Holes, -9)])),
        ] {
            let length = bytes.len();
            damage.iter().for_each(|&(place, byte)| bytes[place % length] = byte);
            if let Ok(evaluator) = open(kind, &bytes) {
                let agent = Agent::new(evaluator).with_search(Search::to_depth(2).unwrap());
                prop_assert!(Game::new(Rules::new(RuleSet::Nes), GameId::new(seed, 0)).step(&agent).is_some());
            }
        }
    }
}

#[test]
fn what_could_overflow_or_lead_out_of_a_tree_is_refused() {
    // Two inputs at their largest, times these weights, leave exactly this for a bias.
    let room = i32::MAX - 2 * 32_767 * 32_767;
    for (bias, error) in [(room, None), (room + 1, Some(ImageError::Overflow))] {
        let layers =
            Layers(vec![(0, vec![0; 2], vec![1; 2]), (4, vec![-bias], vec![32_767, -32_767])]);
        assert_eq!(open(Kind::Dense, &layers.bytes(vec![1, 0])).err(), error);
    }
    let fault = |numbers: [i32; 61], predictor, skip| {
        let tree =
            vec![Node::Split { predictor, threshold: 0, skip }, Node::Leaf(0), Node::Leaf(0)];
        open(Kind::Surface, &surface_bytes(&numbers, &[tree])).err()
    };
    assert_eq!(fault([0; _], 54, 2), None);
    assert_eq!(fault([1 << 18; _], 54, 2), Some(ImageError::Overflow));
    for (predictor, skip) in [(55, 2), (0, 0), (0, 3)] {
        assert_eq!(fault([0; _], predictor, skip), Some(ImageError::Malformed));
    }
}

#[test]
fn the_fixed_cycle_is_the_published_one() {
    let bytes = surface_bytes(&[-1; 61], &[]);
    let agent = Agent::new(open(Kind::Surface, &bytes).unwrap());
    let mut game = Game::new(Rules::new(RuleSet::Nes).with_cycle().unwrap(), GameId::new(9, 9));
    let pieces: String =
        (0..15).map(|_| Piece::letter(game.step(&agent).unwrap().placement().piece())).collect();
    assert_eq!(pieces, "TZSJLOITZSJLOIT");
}
