//! `train conv` and `train neat`, and the files of their networks.

use lanefall::AgentFile;
use lanefall::engine::{Board, Piece, Position, Rules};
use toml::Value;

use crate::support::{Sandbox, number, run};

const CONV: &str = include_str!("../data/conv-v1.toml");
const NEAT: &str = include_str!("../data/neat-v1.toml");

/// The cells of a window from the top left, as 1 and −1.
type Window = [i64; 9];

fn integer(value: &Value) -> i64 {
    value.as_integer().unwrap()
}

fn entries(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Checks an agent's values against a plain convolution of the board with `network` and its mirror image.
fn assert_convolves(file: &AgentFile, network: impl Fn(Window) -> i64, row_weight: i64) {
    let board = Board::from_picture(["#.......#.", "##..#..###", "#.###.####"]).unwrap();
    let position = Position::new(Rules::default(), &board, Piece::L).unwrap();
    let ranked: Vec<_> = file.agent().rank(&position).collect();
    assert_eq!(ranked.len(), 34);
    for one in ranked {
        let board = position.after(one.placement).unwrap().1;
        let cell = |x: i32, y: i32| {
            let is_wall = !(0..10).contains(&x) || y < 0;
            let is_locked = || board.rows().get(y as usize).is_some_and(|row| row >> x & 1 == 1);
            if is_wall || is_locked() { 1 } else { -1 }
        };
        let mut expected: i64 =
            one.placement.cells().iter().map(|[_, y]| row_weight * i64::from(*y)).sum();
        for (x, y) in (0..320).map(|nth| (nth % 10, nth / 10)) {
            for side in [1, -1] {
                let around =
                    |nth: usize| cell(x + side * (nth as i32 % 3 - 1), y + 1 - nth as i32 / 3);
                expected += network(std::array::from_fn(around));
            }
        }
        assert_eq!(one.value as i64, expected);
    }
}

#[test]
fn filters_give_the_values_of_a_plain_convolution() {
    let text = CONV.replace("\"buttons\"", "\"placements\"");
    let mut file: toml::Table = text.parse().unwrap();
    for filter in file["conv"]["filters"].as_array_mut().unwrap() {
        filter["outputs"].as_array_mut().unwrap().pop();
    }
    let network = |window: Window| {
        let output = |filter: &Value| {
            let products =
                entries(&filter["weights"]).iter().zip(window).map(|(w, x)| integer(w) * x);
            (integer(&filter["bias"]) + products.sum::<i64>()).abs()
                * integer(&filter["outputs"][0])
        };
        entries(&file["conv"]["filters"]).iter().map(output).sum()
    };
    assert_convolves(
        &file.to_string().parse().unwrap(),
        network,
        integer(&file["conv"]["row_weight"]),
    );
}

/// The value of a node of a NEAT network for placements, by recursion through its connections.
fn node_value(connections: &[Value], window: Window, node: i64) -> i64 {
    let product = |one: &Value| {
        integer(&one["weight"]) * node_value(connections, window, integer(&one["from"]))
    };
    let sum = || {
        connections.iter().filter(|one| integer(&one["to"]) == node).map(product).sum::<i64>() >> 8
    };
    match node {
        0..9 => 256 * window[node as usize],
        9 => 256,
        10 | 11 => sum(),
        _ => (256.0 / (1.0 + (-4.9 * sum() as f64 / 256.0).exp())).round() as i64,
    }
}

#[test]
fn a_neat_network_gives_the_values_of_a_plain_one() {
    let file: toml::Table = NEAT.parse().unwrap();
    let connections = entries(&file["neat"]["connections"]);
    let row_weight = node_value(connections, [-1; 9], 11);
    assert_convolves(
        &NEAT.parse().unwrap(),
        |window| node_value(connections, window, 10),
        row_weight,
    );
}

#[test]
fn format_1_opens_whole_and_plays_as_it_always_did() {
    for (text, image, pieces) in [
        (CONV, &include_bytes!("../data/conv-v1.bin")[..], 3000),
        (NEAT, include_bytes!("../data/neat-v1.bin"), 1857),
    ] {
        let sandbox = Sandbox::with_sample(text, image);
        for work in ["--threads 1", "--simd scalar"] {
            let command = format!("eval stored.toml --games 10 --max-pieces 300 {work} --json");
            assert_eq!(sandbox.run(&command).json()["pieces"], pieces);
        }
    }
}

#[test]
fn a_bad_network_is_refused_with_the_cause() {
    let conv = |row_weight: i32, filter: &str, count: usize| {
        let filters = vec![format!("{{ bias = 0, {filter} }}"); count].join(", ");
        format!("[conv]\noutput = 'placements'\nrow_weight = {row_weight}\nfilters = [{filters}]")
    };
    let filter =
        |weight: i32, output: i32| format!("weights = {:?}, outputs = [{output}]", [weight; 9]);
    let neat = |hidden: &[u32], connections: &[(u32, u32)]| {
        let one = |(from, to): &_| format!("{{ from = {from}, to = {to}, weight = 32767 }}");
        let connections = connections.iter().map(one).collect::<Vec<_>>().join(", ");
        format!("[neat]\noutput = 'placements'\nhidden = {hidden:?}\nconnections = [{connections}]")
    };
    let sandbox = Sandbox::new();
    for (contents, parts) in [
        (
            conv(0, "weights = [1, 2], outputs = [1]", 1),
            &["filter 1 has 2 `weights`", "9 cells"][..],
        ),
        (conv(0, &filter(1, 1), 1).replace("placements", "buttons"), &["1 `outputs`", "takes 2"]),
        (conv(0, &filter(1, 1), 1).replace("placements", "butons"), &["did you mean `buttons`"]),
        (conv(0, &filter(1, 1), 0), &["line 4", "from 1 to 256"]),
        (conv(0, &filter(1, 1), 257), &["has 257"]),
        (conv(0, &filter(1000, 30), 1), &["overflow"]),
        (conv(0, &filter(32_767, 32_767), 256), &["overflow"]),
        (conv(70_000, &filter(1, 1), 1), &["weight of a row", "overflow"]),
        (
            neat(&[20, 21, 22], &[(22, 20), (21, 22), (22, 21), (20, 10)]),
            &["line 4", "cycle through node 2"],
        ),
        (neat(&[20], &[(20, 20)]), &["cycle through node 20"]),
        (neat(&[20], &[(0, 21)]), &["node 21", "missing"]),
        (neat(&[], &[(0, 9)]), &["into an input"]),
        (neat(&[20], &[(10, 20)]), &["leaves an output"]),
        (neat(&[], &[(0, 10), (0, 10)]), &["from 0 to 10 is given twice"]),
        (neat(&[11], &[]), &["line 3", "below 12"]),
        (neat(&[20, 20], &[]), &["node 20 twice"]),
        (neat(&Vec::from_iter(20..149), &[]), &["129", "limit is 128"]),
        (neat(&[], &[(0, 10); 2049]), &["limit is 2048"]),
        (neat(&[], &Vec::from_iter((0..10).map(|from| (from, 10)))), &["overflow"]),
    ] {
        sandbox.write("bad.toml", contents);
        sandbox.run("eval bad.toml").refused(&[parts, &["bad.toml, line"]].concat());
    }
}

#[test]
fn settings_that_do_not_suit_the_network_are_refused() {
    for (command, parts) in [
        ("train conv --rules classic", &["--output buttons", "--rules nes"][..]),
        ("train neat --depth 2", &["--depth"]),
        ("train conv --filters 257", &["--filters", "1 to 256"]),
        ("train conv --objective score", &["--objective"]),
        ("train neat --filters 3", &["--filters", "`conv`"]),
        ("train ga --output buttons", &["`conv` and `neat`"]),
        ("train neat --from conv-buttons", &["not a `neat` network"]),
        ("train conv --from conv-buttons --output placements", &["--output placements"]),
        ("train conv --from conv-buttons --filters 3", &["--filters is 3"]),
        ("dataset conv-buttons", &["no values"]),
    ] {
        run(&format!("{command} --out a.out")).refused(parts);
    }
    run("eval conv-buttons --rules classic").refused(&["`nes`"]);
}

#[test]
fn both_methods_learn_to_play_with_both_outputs() {
    let sandbox = Sandbox::new();
    for flags in [
        "conv --filters 8 --population 24 --generations 50",
        "conv --filters 8 --population 24 --generations 50 --output placements",
        "neat --population 40 --generations 30",
        "neat --population 40 --generations 40 --output placements",
    ] {
        let budget = "--moves 100 --games 5 --max-pieces 100";
        let log = sandbox.run(&format!("train {flags} {budget} --out a.toml --json")).json_lines();
        let [first, last] = [&log[0], &log[log.len() - 1]].map(|line| number(&line["mean"]));
        assert!(last > 1.5 * first, "{flags}: from {first} to {last}");
    }
}

#[test]
fn a_run_goes_on_from_a_network_of_its_own_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("neat.toml", NEAT);
    let short = "--generations 1 --population 4 --games 2 --max-pieces 100 --out a.toml --json";
    for (method, from) in [("conv", "conv-placements"), ("neat", "neat.toml")] {
        let fitness = |flags: &str| {
            number(&sandbox.run(&format!("train {method} {flags} {short}")).json()["mean"])
        };
        let (fresh, warm) = (fitness("--output placements"), fitness(&format!("--from {from}")));
        assert!(warm > 1.5 * fresh, "{method}: {warm} against {fresh}");
        assert!(sandbox.make_again("a.toml").contains("--output placements"));
    }
}

#[test]
fn the_built_in_networks_play() {
    let lines =
        |flags: &str| number(&run(&format!("eval {flags} --seed 9 --json")).json()["mean_lines"]);
    assert!(lines("conv-buttons --level 18 --tap-hz 30 --max-lines 230 --games 20") > 220.0);
    assert!(lines("conv-placements --height 10 --games 40") > 2000.0);
}
