//! Attack, garbage and the clock of a match.

use lanefall_engine::unstable::Pose;
use lanefall_engine::unstable::versus::{
    HoleSource, Match, Player, RandomHoles, VersusRules, game_on, presses,
};
use lanefall_engine::{Board, Game, GameId, Piece, PieceSequence, RuleSet, Rules, Spin};

const GUIDELINE: Rules = Rules::new(RuleSet::Guideline);

/// The holes that the referee drew, in order.
struct RecordedHoles(std::vec::IntoIter<u8>);

impl HoleSource for RecordedHoles {
    fn next_hole(&mut self, _percent: u8) -> u8 {
        self.0.next().expect("no more garbage rises than under the referee")
    }
}

fn dealing(letters: &str) -> Game {
    let pieces: Vec<_> =
        letters.chars().map(|letter| Piece::from_letter(letter).unwrap()).collect();
    let sequence = Box::leak(Box::new(PieceSequence::new(pieces.leak())));
    Game::new(GUIDELINE.with_sequence(sequence).unwrap(), GameId::new(0, 0))
}

/// The holes of the rows that rose after a move, which is the last word of its line.
fn holes(line: &[&str]) -> Vec<u8> {
    line[8].bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect()
}

/// A game in the file begins with a line of each side's pieces, and ends with a line of each side's last
/// board. Each line between is a move:
///
/// ```text
/// side  frame  piece and orientation  x  y  spin  frames of its presses  attack  holes of the garbage after it
/// ```
#[test]
fn attack_garbage_and_frames_are_the_referees_on_every_move_of_20_games() {
    let games: Vec<_> = include_str!("../data/battletris-games.txt").split("\n\n").collect();
    let (mut moves, mut other_presses, mut risen, mut cancelled) = (0, 0, 0, 0);
    let mut attacks = std::collections::BTreeSet::new();
    for text in &games {
        let lines: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
        let [pieces, played @ .., boards] = &lines[..] else { panic!("{text}") };
        let player = |side: usize| {
            let own = played.iter().filter(|line| line[0] == side.to_string());
            let holes =
                RecordedHoles(own.flat_map(|line| holes(line)).collect::<Vec<_>>().into_iter());
            Player::new(dealing(pieces[side]), VersusRules::BATTLETRIS, holes)
        };
        let mut game = Match { players: [0, 1].map(player) };
        let mut waiting =
            [0, 1].map(|side| played.iter().filter(move |line| line[0] == side.to_string()));
        let mut last_holes = [Vec::new(), Vec::new()];
        while let Some(side) = game.next_turn() {
            let player = &mut game.players[side];
            assert_eq!(player.risen(), last_holes[side]);
            let Some(line) = waiting[side].next() else {
                let rows = player
                    .game()
                    .position()
                    .board()
                    .rows()
                    .iter()
                    .map(u16::to_string)
                    .collect::<Vec<_>>();
                assert_eq!(rows.join(","), boards[side]);
                break;
            };
            let number = |index: usize| line[index].parse::<u16>().unwrap();
            let &[letter, orientation] = line[2].as_bytes() else { panic!("{line:?}") };
            let pose = Pose {
                piece: Piece::from_letter(letter.into()).unwrap(),
                orientation: orientation - b'0',
                x: number(3) as i8,
                y: number(4) as i8,
            };
            let spin = [Spin::None, Spin::Mini, Spin::Full][usize::from(number(5))];
            let placement = pose.placement(RuleSet::Guideline, spin).unwrap();

            assert_eq!(player.frame(), u64::from(number(1)), "{line:?}");
            let fewest = presses(player.game().position(), placement);
            assert!(2 * fewest <= number(6), "{line:?}");
            other_presses += usize::from(2 * fewest != number(6));
            let (before, pending) = (player.totals().attack, player.pending());
            player.play_in(Some(placement), number(6) / 2).unwrap();
            assert_eq!(player.totals().attack - before, u64::from(number(7)), "{line:?}");

            last_holes[side] = holes(line);
            attacks.insert(number(7));
            cancelled += usize::from(pending > 0 && number(7) > 0);
            (moves, risen) = (moves + 1, risen + last_holes[side].len());
        }
        assert!(waiting.into_iter().flatten().count() <= 1, "the replay ended early");
    }
    assert!(games.len() == 20 && moves > 2000 && risen > 500 && cancelled > 20);
    assert!([0, 1, 2, 3, 4, 5, 6, 7, 10].iter().all(|rows| attacks.contains(rows)), "{attacks:?}");
    // The referee does not always find the shortest way to a placement.
    assert_eq!([other_presses, moves], [128, 3846]);
}

/// Plays the first placement that clears the most lines, and returns the rows that it sends.
fn clear(player: &mut Player) -> u32 {
    let best = player.game().position().successors().max_by_key(|after| after.lines());
    player.play(best.map(|after| after.placement()));
    player.step() + player.step()
}

fn with_well(rules: VersusRules, rows: usize) -> Player {
    let board = Board::from_picture(vec!["#########."; rows]).unwrap();
    Player::new(game_on(dealing("I"), &board), rules, RandomHoles::new(GameId::new(0, 0)))
}

#[test]
fn attack_cancels_the_oldest_garbage_unless_the_rules_say_not() {
    for (cancels, sent, garbage) in [(true, [0, 3], [2, 2]), (false, [4, 5], [6, 8])] {
        let mut player = with_well(VersusRules { cancels, ..VersusRules::BATTLETRIS }, 9);
        for (nth, attacks) in [&[1, 5][..], &[2]].into_iter().enumerate() {
            attacks.iter().for_each(|&rows| player.receive(rows, player.frame()));
            assert_eq!((clear(&mut player), player.totals().garbage), (sent[nth], garbage[nth]));
        }
    }
}

#[test]
fn garbage_that_pushes_the_stack_out_ends_the_game() {
    for rows in [20, 27, 28, 33, 1000, u32::MAX] {
        let mut player = with_well(VersusRules { cancels: false, ..VersusRules::BATTLETRIS }, 9);
        (0..100).for_each(|_| player.receive(rows, 0));
        clear(&mut player);
        assert!(player.game().outcome().died);
        // Five rows were left, so the 28th pushes one out.
        assert_eq!(player.risen().len(), 28);
    }
}

#[test]
fn holes_move_as_often_as_the_messiness_says_and_to_any_column() {
    for percent in [0, 30, 100] {
        let mut source = RandomHoles::new(GameId::new(1, 2));
        let holes: Vec<_> = (0..10_001).map(|_| source.next_hole(percent)).collect();
        let mut steps = [0usize; 10];
        holes.windows(2).for_each(|pair| steps[usize::from(10 + pair[1] - pair[0]) % 10] += 1);
        assert!(
            steps[0].abs_diff(10_000 - 100 * usize::from(percent))
                <= 150 * usize::from(percent == 30)
        );
        assert!(
            steps[1..].iter().all(|count| count.abs_diff(100 * usize::from(percent) / 9) < 100)
        );
    }
}
