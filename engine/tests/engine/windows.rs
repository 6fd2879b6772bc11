//! The networks on windows of cells, against plain ones that look at every cell of every window.

use lanefall_engine::unstable::learned::{Kind, MAX_OUTPUT, MAX_ROW_WEIGHT, WINDOWS, open};
use lanefall_engine::unstable::{Buttons, TickGame, buttons_pressed, game_at};
use lanefall_engine::{
    Agent, Backend, Board, Game, GameId, ImageError, Piece, Placement, Position, RuleSet, Rules,
    Search,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary;
use crate::learned::{assert_values, numbers, position};

type Cell = [i32; 2];

struct Network {
    row_weight: i32,
    /// For each window, its output in each map.
    outputs: Vec<Vec<i32>>,
}

fn is_filled(board: &Board, [x, y]: Cell) -> bool {
    !(0..10).contains(&x)
        || y < 0
        || board.rows().get(y as usize).is_some_and(|row| row >> x & 1 == 1)
}

fn cells(placement: Placement) -> [Cell; 4] {
    placement.cells().map(|cell| cell.map(i32::from))
}

/// The lowest and the highest coordinate of some cells along an axis.
fn span(cells: &[Cell; 4], axis: usize) -> [i32; 2] {
    let all = cells.map(|cell| cell[axis]).into_iter();
    [all.clone().min().unwrap(), all.max().unwrap()]
}

impl Network {
    /// A `size` of 1 makes ties common.
    fn new(maps: usize, size: i32, seed: u64) -> Self {
        let mut draw = numbers(seed);
        let outputs = (0..WINDOWS).map(|_| (0..maps).map(|_| draw(size)).collect()).collect();
        Self { outputs, row_weight: draw(size / 8) }
    }

    fn bytes(&self) -> Vec<u8> {
        let all = [&self.row_weight].into_iter().chain(self.outputs.iter().flatten());
        all.flat_map(|number| number.to_le_bytes()).collect()
    }

    fn output(&self, board: &Board, [x, y]: Cell, map: usize) -> i32 {
        let bit =
            |nth: i32| usize::from(is_filled(board, [x + nth / 3 - 1, y + nth % 3 - 1])) << nth;
        self.outputs[(0..9).map(bit).sum::<usize>()][map]
    }

    fn landing_value(&self, placement: Placement) -> i64 {
        cells(placement).iter().map(|cell| i64::from(self.row_weight * cell[1])).sum()
    }

    fn value(&self, position: &Position, placement: Placement) -> i64 {
        let board = position.after(placement).unwrap().1;
        let outputs = (0..320).map(|nth| i64::from(self.output(&board, [nth % 10, nth / 10], 0)));
        outputs.sum::<i64>() + self.landing_value(placement)
    }

    /// The correlation of a picture with the maps, or `None` if a locked cell is in it or above it.
    fn correlation(&self, board: &Board, picture: [Cell; 4]) -> Option<i32> {
        let of_cell = |[x, y]: Cell| {
            let is_underside = !picture.contains(&[x, y - 1]);
            let underside = if is_underside { self.output(board, [x, y], 1) } else { 0 };
            let is_open = (y..32).all(|y| !is_filled(board, [x, y]));
            is_open.then(|| self.output(board, [x, y], 0) + self.row_weight * y + underside)
        };
        picture.into_iter().map(of_cell).sum()
    }

    /// The buttons for one frame. All that this is given is the locked cells and the falling ones.
    fn buttons(&self, board: &Board, falling: [Cell; 4]) -> Buttons {
        use Buttons as B;
        let middle = |cells: &[Cell; 4]| span(cells, 0).iter().sum::<i32>();
        let mut best = None;
        for (quarters, turn) in
            [(0, B::NONE), (1, B::CLOCKWISE), (3, B::ANTICLOCKWISE), (2, B::CLOCKWISE)]
        {
            let turned = (0..quarters).fold(falling, |cells, _| cells.map(|[x, y]| [y, -x]));
            let ([left, right], [bottom, _]) = (span(&turned, 0), span(&turned, 1));
            for column in 0..10 - (right - left) {
                let at = |row| turned.map(|[x, y]| [x - left + column, y - bottom + row]);
                let pool = (0..20).filter_map(|row| self.correlation(board, at(row))).max();
                if best.is_none_or(|(highest, _, _)| pool > highest) {
                    best = Some((pool, turn, (middle(&at(0)) - middle(&falling)) / 2));
                }
            }
        }
        match best.unwrap() {
            (_, turn, ..0) => turn | B::LEFT,
            (_, turn, 1..) => turn | B::RIGHT,
            (_, B::NONE, 0) => B::DOWN,
            (_, turn, 0) => turn,
        }
    }
}

fn size() -> impl Strategy<Value = i32> {
    select(&[1, 1000, MAX_OUTPUT as i32][..])
}

proptest! {
    #![proptest_config(arbitrary::config(100))]

    #[test]
    fn values_equal_a_sum_over_every_window(position in position(), size in size(), seed: u64) {
        let network = Network::new(1, size, seed);
        assert_values(Kind::WindowValues, &network.bytes(), &position, |placement| network.value(&position, placement));
    }
}

proptest! {
    #![proptest_config(arbitrary::config(40))]

    #[test]
    fn every_frames_buttons_follow_from_the_cells_alone(
        grid in (4..=20usize).prop_flat_map(arbitrary::grid),
        piece in arbitrary::piece(),
        level in select(&[18, 19, 29][..]),
        hz in select(&[12, 30][..]),
        size in size(),
        seed: u64,
    ) {
        let rules = Rules::new(RuleSet::Nes).with_first_level(level).unwrap().with_tap_hz(hz).unwrap();
        let (board, network) = (grid.board(), Network::new(2, size, seed));
        let (position, bytes) = (Position::new(rules, &board, piece).unwrap(), network.bytes());
        let agent = Agent::new(open(Kind::WindowButtons, &bytes).unwrap());
        let (mut game, mut played) = (TickGame::new(game_at(position)).unwrap(), None);
        while played.is_none() && !game.game().is_over() {
            let falling = game.falling().unwrap();
            let buttons = network.buttons(&board, cells(falling));
            prop_assert_eq!(buttons_pressed(&agent, &position, falling), Some(buttons));
            played = game.tick(buttons);
        }
        for backend in Backend::available() {
            prop_assert_eq!(agent.with_backend(backend).choose(&position), played.map(|one| one.placement()));
        }
        prop_assert!(agent.suits(rules) && !agent.suits(Rules::default()));
    }
}

#[test]
fn a_search_adds_the_rows_of_every_piece_to_the_last_board() {
    let (network, rules) = (Network::new(1, 1000, 5), Rules::default());
    let board = Board::from_picture(["#.......##", "####.#####"]).unwrap();
    let position = Position::new(rules, &board, Piece::T).unwrap().with_preview([Piece::O]);
    let bytes = network.bytes();
    let agent = Agent::new(open(Kind::WindowValues, &bytes).unwrap());
    for one in agent.with_search(Search::to_depth(2).unwrap()).rank(&position) {
        let next =
            Position::new(rules, &position.after(one.placement).unwrap().1, Piece::O).unwrap();
        let best = next.placements().map(|second| network.value(&next, second)).max().unwrap();
        assert_eq!(one.value, (network.landing_value(one.placement) + best) as f64);
    }
}

#[test]
fn a_wrong_shape_or_a_possible_overflow_is_refused() {
    for (kind, maps) in [(Kind::WindowValues, 1), (Kind::WindowButtons, 2)] {
        let (output, row_weight) = (MAX_OUTPUT as i32, MAX_ROW_WEIGHT as i32);
        let bytes = |row_weight, output| {
            Network { row_weight, outputs: vec![vec![output; maps]; WINDOWS] }.bytes()
        };
        let largest = bytes(row_weight, output);
        let agent =
            Agent::new(open(kind, &largest).unwrap()).with_search(Search::to_depth(2).unwrap());
        assert!(Game::new(Rules::new(RuleSet::Nes), GameId::new(0, 0)).step(&agent).is_some());

        for bytes in [bytes(-row_weight - 1, 0), bytes(0, output + 1), bytes(0, i32::MIN)] {
            assert_eq!(open(kind, &bytes), Err(ImageError::Overflow));
        }
        let (longer, of_other_kind) =
            ([&largest[..], &[0; 4]].concat(), Network::new(3 - maps, 1, 0).bytes());
        for bytes in [&[], &largest[1..], &largest[4..], &longer, &of_other_kind] {
            assert_eq!(open(kind, bytes), Err(ImageError::Malformed));
        }
    }
}
