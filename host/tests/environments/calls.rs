//! The commands as functions of keywords.

use lanefall::engine::{Caps, Feature, RuleSet, Rules, Stream};
use lanefall::unstable::python::{self, Keyword, Value, in_keywords};
use lanefall::{AgentFile, Arena, Games};

use crate::support::{features, never};

/// Reads `name=value` pairs with spaces between.
fn keywords(text: &str) -> Vec<Keyword> {
    let keyword = |(name, value): (&str, &str)| {
        (name.into(), value.parse().map_or(Value::Text(value.into()), Value::Switch))
    };
    text.split(' ').filter_map(|pair| pair.split_once('=')).map(keyword).collect()
}

#[test]
fn keywords_are_flags_and_errors_speak_of_keywords() {
    let rules = |text| python::rules(Rules::default(), &keywords(text));
    let bare = Rules::new(RuleSet::Guideline).with_hold(false).without_tucks().unwrap();
    assert_eq!(rules("rules=Guideline hold=false tucks=false cycle=false").unwrap(), bare);
    assert_eq!(rules("hold=true tucks=true").unwrap(), Rules::default().with_hold(true));
    for (text, message) in [
        ("hieght=5", "unknown keyword `hieght`; did you mean `height`?"),
        ("height=-1", "invalid value '-1' for 'height': it must be a whole number from 4 to 20"),
        ("tap_hz=20", "tap_hz: this setting makes no sense under the `classic` rules"),
        ("tucks=false", "tucks=False: this setting"),
        ("hold=1", "hold must be True or False"),
        ("height=true", "height cannot be True or False"),
        ("pieces=T cycle=true", "the argument 'pieces' cannot be used with 'cycle'"),
    ] {
        let error = in_keywords(&rules(text).unwrap_err().to_string());
        assert!(error.starts_with(message), "{error}");
    }
    assert_eq!(in_keywords("cannot read a--b/--c -- d"), "cannot read a--b/--c -- d");
}

#[test]
fn the_fitness_of_a_row_is_its_lines_per_death_in_the_generations_training_games() {
    let weights = [[-4.0, -1.0], [-1.0, -3.0]];
    let fitness = |weights: &[f64], text| {
        python::fitness(&features("holes,landing_height"), weights, 2, &keywords(text), &never)
    };
    let games = Games::new(Rules::classic(8).unwrap(), 5, 6).with_caps(Caps::NONE.with_pieces(60));
    let games = games.with_stream(Stream::Training).starting_at(12);
    let expected = weights.map(|[holes, height]| {
        let file =
            AgentFile::new(&[(Feature::Holes, holes), (Feature::LandingHeight, height)]).unwrap();
        let summary = lanefall::Summary::of(&Arena::new(None).unwrap().play(&file.agent(), &games));
        summary.lines as f64 / summary.deaths.max(1) as f64
    });
    assert_eq!(
        fitness(weights.as_flattened(), "height=8 seed=5 games=6 max_pieces=60").unwrap(),
        expected
    );
    assert!(fitness(&[1.0, 1.0, 0.0, 0.0], "").unwrap_err().to_string().starts_with("row 1 "));
    assert!(
        fitness(&[1.0, 1.0], "population=5").unwrap_err().to_string().contains("unknown keyword")
    );
}

#[test]
fn evaluation_plays_the_test_games_and_can_be_stopped() {
    let file = AgentFile::built_in("dt20").unwrap();
    let evaluated = python::evaluate(&file, &keywords("height=6 games=9 seed=4"), &never).unwrap();
    let games = Games::new(Rules::classic(6).unwrap(), 4, 9);
    assert_eq!(evaluated.outcomes, Arena::new(None).unwrap().play(&file.agent(), &games));
    assert_eq!(python::evaluate(&file, &[], &|| true).unwrap().summary.deaths, 0);
}
