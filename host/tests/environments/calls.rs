//! The commands as functions of keywords.

use lanefall::engine::{Caps, Feature, RuleSet, Rules, Stream};
use lanefall::unstable::{Options, python};
use lanefall::{AgentFile, Arena, Games, Message};

use crate::support::{features, never};

/// Reads `name=value` pairs with spaces between.
fn keywords(text: &str) -> Options {
    text.split(' ').filter_map(|pair| pair.split_once('=')).collect()
}

fn no_warning(warning: Message) {
    panic!("{warning}");
}

#[test]
fn keywords_are_settings_and_errors_name_no_flag() {
    let rules = |text| python::rules(Rules::default(), &keywords(text));
    let bare = Rules::new(RuleSet::Guideline).with_hold(false).without_tucks().unwrap();
    assert_eq!(rules("rules=Guideline hold=false tucks=false cycle=false").unwrap(), bare);
    assert_eq!(rules("hold=true half_turns=false").unwrap(), Rules::default().with_hold(true));
    for (text, message) in [
        ("hieght=5", "unknown setting `hieght`; did you mean `height`?"),
        ("height=-1", "`height` must be a whole number from 4 to 20, not `-1`"),
        ("tap_hz=20", "`tap_hz`: this setting makes no sense under the `classic` rules"),
        ("tucks=false", "`tucks = false`: this setting"),
        ("hold=1", "`hold`: it must be true or false"),
        ("height=true", "`height` must be a whole number"),
        ("pieces=T cycle=true", "`cycle` cannot be used with `pieces`"),
    ] {
        let error = rules(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn the_fitness_of_a_row_is_its_lines_per_death_in_the_generations_training_games() {
    let weights = [[-4.0, -1.0], [-1.0, -3.0]];
    let fitness = |weights: &[f64], text| {
        python::fitness(
            &features("holes,landing_height"),
            weights,
            2,
            &keywords(text),
            (&no_warning, &never),
        )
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
        fitness(&[1.0, 1.0], "population=5").unwrap_err().to_string().contains("unknown setting")
    );
}

#[test]
fn evaluation_plays_the_test_games_and_can_be_stopped() {
    let file = AgentFile::built_in("dt20").unwrap();
    let evaluated =
        python::evaluate(&file, &keywords("height=6 games=9 seed=4"), (&no_warning, &never))
            .unwrap();
    let games = Games::new(Rules::classic(6).unwrap(), 4, 9);
    assert_eq!(evaluated.outcomes, Arena::new(None).unwrap().play(&file.agent(), &games));
    assert_eq!(
        python::evaluate(&file, &keywords("games=100"), (&no_warning, &|| true)).unwrap().summary["deaths"],
        0
    );
}
