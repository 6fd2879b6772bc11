//! The command in an agent's provenance makes the same agent, for any method and flags.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Sandbox;

/// Each method, with the flags that only it takes.
const METHODS: &[&str] = &[
    "ga --population 3",
    "ga --preset kothur --population 3",
    "cem --population 4",
    "cmaes --population 4 --smoothing 0.3",
    "pso --population 4",
    "lpi",
    "value --inputs 1 --width 16 --boards 1",
    "value --inputs 1 --width 16 --boards 1 --margin 2.5 --decay 1,5",
    "dqn --layers 3 --episodes 2 --learning-rate 1e-5",
    "dqn --preset titan --layers 2,2 --episodes 2",
    "neuro --layers 2 --population 5",
    "neuro --preset galland --layers 2",
    "conv --filters 1 --population 2 --moves 5",
    "conv --output placements --filters 1 --population 3",
    "neat --output placements --population 3 --node-rate 1",
];

/// Groups of flags, of which a run takes one each.
const FLAGS: [&[&str]; 7] = [
    &[
        "",
        "",
        "--from=nes-microbit2",
        "--from=guideline",
        "--from=kothur",
        "--from=-deep.toml",
        "--from=net.toml",
    ],
    &[
        "",
        "",
        "--rules classic",
        "--rules classic --height 5",
        "--rules marathon",
        "--rules guideline --no-tucks",
        "--rules nes --level 19 --tap-hz 20",
        "--rules nes --cycle",
    ],
    &["", "", "--hold", "--no-hold", "--preview 0", "--preview 2"],
    &[
        "",
        "--depth 1",
        "--depth 1 --beam 2 --lookahead worst",
        "--depth 2 --beam 2",
        "--beam 0 --depth 1",
    ],
    &["", "", "--objective lines", "--objective score"],
    &["", "", "--features holes,dellacherie", "--seed 18446744073709551615"],
    &["--max-pieces 6", "--max-pieces 9 --max-lines 1"],
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 30, ..Config::with_cases(100) })]

    #[test]
    fn the_recorded_command_makes_the_same_file(method in select(METHODS), flags in FLAGS.map(select)) {
        let sandbox = Sandbox::new();
        sandbox.write("-deep.toml", "[weights]\nholes = -1\n[search]\ndepth = 2\nbeam = 3\nlookahead = 'worst'");
        sandbox.write("net.toml", include_str!("../data/network-v1.toml"));
        let ran = sandbox.run(&format!("train {method} {} --games 1 --generations 2 --out a.toml", flags.join(" ")));
        // Some flags do not go together.
        prop_assume!(ran.status != Some(2));
        ran.text();
        sandbox.make_again("a.toml");
    }
}
