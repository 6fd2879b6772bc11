//! The library's public API, as a program without the `cli` feature uses it.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use lanefall::InputErrorKind::*;
use lanefall::engine::{Caps, Feature, Game, GameId, Image, RuleSet, Rules, Search, Stream};
use lanefall::{AgentFile, Arena, Error, Games};

fn built_in(name: &str) -> AgentFile {
    AgentFile::built_in(name).unwrap()
}

fn arena(threads: usize) -> Arena {
    Arena::new(NonZeroUsize::new(threads)).unwrap()
}

#[test]
fn many_agents_play_the_games_that_each_plays_alone_in_the_engine() {
    let (rules, caps) = (Rules::classic(6).unwrap(), Caps::NONE.with_pieces(60));
    let games = Games::new(rules, 5, 12).with_stream(Stream::Training).starting_at(100);
    let deep = built_in("dt10").with_search(Search::to_depth(2).unwrap());
    for files in [[built_in("dt10"), built_in("mini10"), built_in("dqn")], {
        [built_in("bcts"), deep, built_in("el-tetris")]
    }] {
        let agents = files.each_ref().map(AgentFile::agent);
        let alone = agents.map(|agent| {
            let play = |index| {
                let id = GameId::new(5, index).on(Stream::Training);
                let mut game = Game::new(rules, id).with_caps(caps);
                while game.step(&agent).is_some() {}
                game.outcome()
            };
            (100..112).map(play).collect::<Vec<_>>()
        });
        for threads in [1, 3] {
            assert_eq!(arena(threads).play_many(&agents, &games.clone().with_caps(caps)), alone);
        }
    }
}

#[test]
fn no_agents_no_games_and_unsuitable_rules_are_no_reason_to_panic() {
    let (file, games) = (built_in("neuro"), Games::new(Rules::default(), 0, 3));
    assert!(arena(2).play_many(&[], &games).is_empty());
    assert!(arena(2).play(&file.agent(), &games.clone().starting_at(u64::MAX)).is_empty());
    let outcomes = arena(2).play(&file.agent(), &games);
    assert!(outcomes.len() == 3 && outcomes.iter().all(|game| game.died && game.pieces == 0));
}

#[test]
fn progress_adds_up_and_can_stop_the_games() {
    let files = [built_in("dt20"), built_in("bcts")];
    let agents = files.each_ref().map(AgentFile::agent);
    let endless = Games::new(Rules::default(), 0, 1000);

    let mut last = None;
    let short = endless.clone().with_caps(Caps::NONE.with_pieces(10));
    let results = arena(2).play_with_progress(&agents, &short, |progress| {
        last = Some((progress.finished, progress.pieces));
        ControlFlow::Continue(())
    });
    assert_eq!((results.stopped, last), (false, Some((2000, 20_000))));

    let results =
        arena(2).play_with_progress(&agents, &endless, |progress| match progress.pieces {
            ..5000 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
    assert!(results.stopped && (1..1000).contains(&results.outcomes[0].len()));
    assert_eq!(results.outcomes[0].len(), results.outcomes[1].len());
}

#[test]
fn an_image_is_the_stored_sample_of_its_agent_file() {
    let file: AgentFile = include_str!("data/dense-v1.toml").parse().unwrap();
    let stored = include_bytes!("data/dense-v1.bin");
    let image = Image::parse(stored).unwrap();
    assert!(file.with_name(image.name()).to_image(image.rules()).unwrap() == stored);

    let buttons = built_in("neuro");
    assert!(buttons.to_image(Rules::new(RuleSet::Nes)).is_ok());
    assert_eq!(buttons.to_image(Rules::default()).unwrap_err().kind(), UnsuitableRules);
}

#[test]
fn a_mistake_in_the_text_has_a_kind_and_a_place() {
    for (text, kind, place) in [
        ("[weights]\rholes = 1\rlines = = 2", Syntax, Some((3, 9))),
        ("weights = { holes = \u{2212}1, hoels = 1 }", UnknownName, Some((1, 25))),
        ("rules = 'clasic'\n[weights]\nholes = 1", UnknownName, Some((1, 1))),
        ("[weights]\nholes = 'many'", InvalidValue, Some((2, 9))),
        ("[weights]\nholes = 1\n[versus]\nattack = 1", InvalidValue, Some((1, 2))),
        ("format = 3\nbrain = 1", NewerFormat, Some((1, 1))),
        ("", InvalidValue, None),
    ] {
        let error = text.parse::<AgentFile>().unwrap_err();
        let found = error.location().map(|at| (at.line, at.column));
        assert_eq!((error.kind(), found), (kind, place), "{error}");
        assert!(matches!(AgentFile::parse(text, "text"), Err(Error::Input(_))));
    }
}

#[test]
fn a_file_that_cannot_be_loaded_has_a_kind() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name);
    std::fs::File::create(path("huge")).unwrap().set_len((16 << 20) + 1).unwrap();
    std::fs::write(path("image"), include_bytes!("data/dense-v1.bin")).unwrap();
    for (name, kind) in [("missing", NotFound), ("huge", TooLarge), ("image", IsImage)] {
        assert_eq!(AgentFile::load(path(name)).unwrap_err().kind(), kind);
        assert!(matches!(AgentFile::open(path(name)), Err(Error::Input(_))));
    }
    assert!(matches!(AgentFile::load(directory.path()).unwrap_err().kind(), Unreadable(_)));
    assert_eq!(AgentFile::built_in("dt2O").unwrap_err().kind(), UnknownName);
}

#[test]
fn typographic_characters_are_kept_in_strings_and_understood_outside_them() {
    let notes = "pages 3\u{2013}4\n\u{2212}1\u{a0}000 lines\n";
    for quotes in ["\"\"\"", "'''"] {
        let text = format!(
            "# it's a comment\nnotes\u{a0}=\u{a0}{quotes}\n{notes}{quotes}\n\
             [weights]\n\"holes\"\u{202f}= \u{2212}4\nlines = \u{2013}1"
        );
        let file: AgentFile = text.parse().unwrap();
        assert_eq!(file.weights(), [(Feature::Holes, -4.0), (Feature::Lines, -1.0)]);
        assert_eq!(file.notes(), Some(notes));
        assert_eq!(file.to_string().parse::<AgentFile>().unwrap().notes(), Some(notes));
    }
}
