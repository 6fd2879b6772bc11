//! An agent carries the rules that it was made for, and every front end uses them.

use lanefall::AgentFile;
use lanefall::engine::{Image, Lookahead, Piece, PieceSet, RuleSet, Rules};
use lanefall::train::Training;
use lanefall::unstable::{Options, python};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Sandbox, number, run};

/// Methods with a budget of a few moves.
const METHODS: [&str; 6] = [
    "ga --population 2",
    "cmaes --population 2",
    "lpi",
    "value --inputs 1 --width 16 --boards 1",
    "dqn --layers 2 --episodes 1",
    "conv --output placements --filters 1 --population 2",
];

/// Flags for some rules, and those rules as the engine's own setters make them.
fn rules() -> impl Strategy<Value = (String, Rules)> {
    let switch = |name: &str, is_on| format!(" --{}{name}", if is_on { "" } else { "no-" });
    let choices = (0..4usize, 4..=20u8, 0..=1u8, any::<[bool; 4]>(), 0..3usize);
    choices.prop_map(move |(set, height, preview, [hold, first, second, has_sz], speed)| {
        let set = RuleSet::ALL[set];
        let mut flags = format!("--rules {set} --preview {preview}") + &switch("hold", hold);
        let mut rules = Rules::new(set).with_preview(preview).unwrap().with_hold(hold);
        let mut change = |flag: String, changed: Result<Rules, _>| {
            flags += &flag;
            changed.unwrap()
        };
        if set == RuleSet::Classic {
            rules = change(format!(" --height {height}"), rules.with_height(height));
        } else if set == RuleSet::Nes {
            let (level, hz) = [(0, 10), (19, 20), (29, 30)][speed];
            rules = change(format!(" --level {level}"), rules.with_first_level(level));
            rules = change(format!(" --tap-hz {hz}"), rules.with_tap_hz(hz));
            if first {
                rules = change(switch("double-killscreen", true), rules.with_double_killscreen());
            }
            if second && !hold {
                rules = change(" --reaction-frames 21".into(), rules.with_reaction_frames(21));
            }
        } else if set == RuleSet::Guideline && first {
            rules = change(switch("half-turns", true), rules.with_half_turns());
            rules = change(switch("all-spin", true), rules.with_all_spin());
        } else if set == RuleSet::Guideline && second {
            rules = change(switch("tucks", false), rules.without_tucks());
        }
        if has_sz {
            let set = PieceSet::new([Piece::S, Piece::Z]).unwrap();
            rules = change(" --piece-set SZ".into(), Ok(rules.with_piece_set(set)));
        }
        (flags, rules)
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn eval_export_and_python_use_the_rules_of_training(method in 0..METHODS.len(), (flags, rules) in rules()) {
        let (sandbox, method) = (Sandbox::new(), METHODS[method]);
        sandbox.run(&format!("train {method} {flags} --beam 1 --generations 1 --games 1 --max-pieces 3 --out a.toml --json")).text();
        let file = AgentFile::load(sandbox.path("a.toml")).unwrap();
        prop_assert_eq!(file.rules(), rules);

        sandbox.run("export a.toml --out a.bin").text();
        prop_assert_eq!(Image::parse(&std::fs::read(sandbox.path("a.bin")).unwrap()).unwrap().rules(), rules);

        let games = lanefall::Games::new(rules, 0, 3).with_caps(lanefall::engine::Caps::NONE.with_pieces(25));
        let expected = lanefall::Arena::new(None).unwrap().play(&file.agent(), &games);
        let options = Options::from_iter([("games", 3), ("max_pieces", 25)]);
        prop_assert_eq!(&python::evaluate(&file, &options, (&drop, &|| false)).unwrap().outcomes, &expected);
        let report = sandbox.run("eval a.toml --games 3 --max-pieces 25 --json").json();
        for (game, expected) in report["results"].as_array().unwrap().iter().zip(&expected) {
            prop_assert_eq!((&game["score"], &game["pieces"]), (&expected.score.into(), &expected.pieces.into()));
        }
    }
}

#[test]
fn eval_gives_what_train_reported_and_shows_the_rules() {
    let sandbox = Sandbox::new();
    sandbox.run("train --height 5 --preview 1 --depth 2 --beam 3 --generations 3 --population 12 --games 8 --out a.toml --json").text();
    let file: toml::Table = sandbox.read("a.toml").parse().unwrap();
    let reported = file["provenance"]["lines_per_death"].as_float().unwrap();
    let measured = number(&sandbox.run("eval a.toml --games 200 --json").json()["lines_per_death"]);
    assert!((0.6..1.6).contains(&(measured / reported)), "{measured} against {reported}");
    assert!(sandbox.run("eval a.toml --games 1").text().contains("classic on 10x5, preview 1"));
    assert_eq!(
        sandbox.run("eval a.toml --games 1 --json").json()["rules"],
        "classic on 10x5, preview 1"
    );
}

#[test]
fn a_flag_overrides_one_rule_and_leaves_the_others() {
    let sandbox = Sandbox::new();
    let rules = "rules = 'nes'\nlevel = 29\nTap-Hz = 30\ndouble_killscreen = true\ncycle = true";
    sandbox.write("a.toml", format!("{rules}\n[weights]\nholes = -1"));
    for (flags, expected) in [
        ("", "nes from level 29 at 30 Hz, preview 1, double killscreen, fixed cycle\n"),
        ("--tap-hz 20 --no-cycle", "nes from level 29 at 20 Hz, preview 1, double killscreen\n"),
        ("--no-double-killscreen --piece-set SZ", "at 30 Hz, preview 1, pieces drawn from SZ\n"),
        ("--pieces random", "at 30 Hz, preview 1, double killscreen\n"),
        ("--rules classic", "classic on 10x20\n"),
    ] {
        let text = sandbox.run(&format!("eval a.toml --games 1 --max-pieces 2 {flags}")).text();
        assert!(text.contains(expected), "{flags}: {text}");
    }
}

#[test]
fn training_goes_on_under_the_rules_of_its_starting_agent() {
    let start: AgentFile = "height = 7\nhold = true\n[weights]\nholes = -1".parse().unwrap();
    let rules = |agent| Training::default().starting_from(agent, "a").settings().unwrap().rules();
    assert_eq!(rules(start), Rules::classic(7).unwrap().with_hold(true));
    let network = AgentFile::built_in("mini10").unwrap();
    let settings = Training::default().starting_from(network, "mini10").settings().unwrap();
    assert_eq!((settings.method().name(), settings.dropped_network()), ("value", None));
}

#[test]
fn agents_share_the_rules_that_they_state_or_the_user_must_choose() {
    let sandbox = Sandbox::new();
    for (name, rules) in [("five", "height = 5"), ("six", "height = 6"), ("bare", "")] {
        sandbox.write(&format!("{name}.toml"), format!("{rules}\n[weights]\nholes = -1"));
    }
    assert!(sandbox.run("compare bare.toml five.toml --games 2").text().contains("10x5"));
    sandbox.run("compare five.toml six.toml").refused(&[
        "--height 5",
        "--height 6",
        "choose with --height",
    ]);
    assert!(sandbox.run("compare five.toml six.toml --height 4 --games 2").text().contains("10x4"));
}

#[test]
fn a_wrong_rule_in_a_file_is_refused_with_its_line() {
    for (text, line, cause) in [
        ("height = 30\n[weights]\nholes = -1", 1, "`height` must be a whole number from 4 to 20"),
        (
            "name = 'a'\nlevel = 19\n[weights]\nholes = -1",
            2,
            "`level`: this setting makes no sense",
        ),
        ("[weights]\nholes = -1\npreview = 1", 3, "`preview` is a rule, and belongs at the top"),
        ("hold = 'yes'\n[weights]\nholes = -1", 1, "true or false"),
    ] {
        let error = text.parse::<AgentFile>().unwrap_err();
        assert_eq!(error.location().map(|at| at.line), Some(line), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn an_agent_that_is_given_a_preview_searches_it() {
    let games = |flags: &str| {
        let ran = run(&format!("eval dt10 --height 5 --games 4 --max-pieces 60 --json {flags}"));
        assert_eq!(ran.stderr, "", "{flags}");
        ran.json()["results"].take()
    };
    assert_eq!(games("--preview 1"), games("--preview 1 --depth 2"));
    assert_ne!(games("--preview 1"), games(""));
    assert_eq!(games("--beam 2"), games("--beam 2 --depth 2"));
    assert_eq!(games("--preview 3"), games("--preview 3 --depth 4 --lookahead queue --beam 16"));

    let search = |text: &str| text.parse::<AgentFile>().unwrap().search();
    assert_eq!(search("preview = 1\n[weights]\nholes = -1").depth(), 2);
    assert_eq!(search("preview = 2\n[weights]\nholes = -1").lookahead(), Lookahead::Queue);
    // A greedy agent stays greedy through its file, whatever its preview.
    let greedy = AgentFile::built_in("dt10").unwrap().with_rules(Rules::new(RuleSet::Nes));
    assert_eq!(search(&greedy.to_string()).depth(), 1);
}

#[test]
fn the_default_cap_lets_a_double_killscreen_act() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("train --rules nes --double-killscreen --generations 1 --population 2 --games 1 --out a.toml --json");
    assert!(!ran.stderr.contains("warning") && ran.status == Some(0), "{ran:?}");
    assert!(sandbox.read("a.toml").contains("--max-lines 430"));
}

#[test]
fn a_tap_rate_that_is_no_number_gets_the_rates_that_exist() {
    run("eval nes --tap-hz das").refused(&["--tap-hz must be 10, 12, 15, 20 or 30"]);
}

#[test]
fn a_match_is_played_by_the_rules_that_either_agent_states() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "rules = 'guideline'\nall_spin = true\n[weights]\nholes = -1");
    let text = sandbox.run("match a.toml dt10 --games 1 --max-pieces 3").text();
    assert!(text.contains("guideline, preview 4, hold, all-spin"), "{text}");
}
