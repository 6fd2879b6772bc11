//! Positions as other tools write them, and as they come from a live game.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, case, list, number};

fn suggest(arguments: &str, input: impl Into<Vec<u8>>) -> Ran {
    Sandbox::new().feed(&format!("suggest {arguments} --json"), input)
}

/// The answer for a case, which must come with no warning.
#[track_caller]
fn answer(arguments: &str, input: &str) -> String {
    let ran = suggest(arguments, input);
    assert_eq!(ran.stderr, "", "{input}");
    ran.text()
}

#[test]
fn the_plain_forms_have_the_known_answers() {
    for (agent, name, cells, value) in [
        ("dt20", "clean.json", [[3, 0], [3, 1], [4, 0], [4, 1]], -148.117),
        ("dt20 --piece O", "r2-plus.fumen", [[3, 0], [3, 1], [4, 0], [4, 1]], -154.757),
        ("nes-microbit2", "k4-request-clean.json", [[6, 3], [7, 3], [8, 3], [8, 4]], -1.623),
        ("nes-microbit2", "r3-level-22.json", [[8, 2], [8, 3], [9, 2], [9, 3]], -1.649),
    ] {
        let best = &suggest(agent, case(name)).json()["placements"][0];
        assert_eq!(best["cells"], json!(cells), "{name}");
        assert!((number(&best["value"]) - value).abs() < 0.001, "{name}: {best}");
    }
}

#[test]
fn other_forms_get_the_answer_of_the_plain_one() {
    for (arguments, name, plain) in [
        ("dt20 --piece O", "k3-field.txt", "clean.json"),
        ("dt20 --piece O", "k3-comment-fumen.txt", "clean.json"),
        ("dt20 --piece O", "k4-board.txt", "clean.json"),
        ("dt20", "k5-colours.txt", "clean.json"),
        ("dt20", "k5-nested.json", "clean.json"),
        ("dt20 --piece O", "k7-full-row.fumen", "clean.json"),
        ("dt20 --piece O", "k9-v110.fumen", "clean.json"),
        ("dt20", "s4-letter-first.txt", "clean.json"),
        ("dt20 --piece O", "s4-letter-first.txt", "clean.json"),
        ("guideline --depth 2", "k5-preview-list.json", "k6-clean.json"),
        ("guideline --depth 2", "k6-next.json", "k6-clean.json"),
        ("guideline --depth 2", "k6-queue.json", "k6-clean.json"),
        ("dt20 --piece O", "r2-space.fumen", "r2-plus.fumen"),
        ("nes --level 22", "r3-picture.txt", "r3-level-22.json"),
    ] {
        let expected = answer(arguments, &case(plain));
        for ending in ["\n", "\r\n"] {
            assert_eq!(answer(arguments, &case(name).replace('\n', ending)), expected, "{name}");
        }
    }
    let (digits, expected) = (case("k4-board.txt"), answer("dt20", &case("clean.json")));
    let cells: Vec<_> = digits.trim().bytes().map(|digit| digit - b'0').collect();
    let rows: Vec<_> = cells.chunks(10).collect();
    for typed in [
        format!("{digits}O"),
        format!("{} O", digits.trim()),
        json!({"board": cells, "current": "O"}).to_string(),
        json!({"rows": "X_________\nXXX__XXXXX\nLLL__JJJJS", "piece": "O"}).to_string(),
        "#comment\n3 # lines\n// more\nX_________ # top\n# XXXXXXXXX_\n###..#####\n###..#####\nO"
            .into(),
    ] {
        assert_eq!(answer("dt20", &typed), expected, "{typed}");
    }
    assert_eq!(answer("dt20 --piece O", &json!(rows).to_string()), expected);
    assert_eq!(answer("dt20 --piece O", &digits.repeat(2)), expected.repeat(2));

    let link = format!(
        "https://fumen.zui.jp/?{}&x=1 O",
        case("r2-space.fumen").trim().replace(' ', "%20")
    );
    assert_eq!(answer("dt20", &link), answer("dt20 --piece O", &case("r2-plus.fumen")));
}

#[test]
fn a_mistyped_row_is_never_taken_for_a_comment() {
    for row in ["###..####", "###..?####", "# # # . . # # # #", "# ........", "#aa..bb###"] {
        suggest("dt20", format!("#.........\n{row}\nO")).refused(&["line 2"]);
    }
}

#[test]
fn a_request_to_stackrabbit_is_read_with_its_tap_rate() {
    let [request, plain] = ["k4-request.json", "k4-request-clean.json"].map(case);
    for (timeline, hz) in [("X....", "12"), ("X..", "20"), ("X.X.", "30")] {
        let request = request.replace("X....", timeline);
        let fields: serde_json::Map<_, _> = serde_json::from_str(&request).unwrap();
        let pairs: Vec<_> = fields.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let link = format!("/engine?{}", pairs.join("&").replace('"', ""));
        for typed in [request, link] {
            let ran = suggest("nes", typed);
            assert!(!ran.stderr.contains("ignored"), "{}", ran.stderr);
            assert_eq!(ran.text(), answer("nes", &plain.replace("12", hz)));
        }
    }
    suggest("nes", request.replace("X....", "X....X...")).warned(&["read as 12 Hz"]);
}

#[test]
fn a_key_that_has_no_effect_gets_one_warning() {
    let expected = answer("dt20", &case("clean.json"));
    for (key, value, part) in [
        ("preview", json!("T"), "--preview"),
        ("next", json!("T"), "--preview"),
        ("hold", json!("T"), "--hold"),
        ("level", json!(19), "`nes`"),
        ("tap_hz", json!(20), "`nes`"),
        ("heigth", json!(10), "did you mean `height`"),
        ("board", json!(7), "another key gives `rows`"),
    ] {
        let mut position: Value = serde_json::from_str(&case("clean.json")).unwrap();
        position[key] = value;
        let ran = suggest("dt20", format!("{position}\n{position}"));
        ran.warned(&[&format!("line 1: `{key}` is ignored"), part]);
        assert_eq!((ran.stderr.lines().count(), ran.stdout), (1, expected.repeat(2)));
    }
    suggest("nes", r#"{"rows": [], "piece": "O", "height": 10}"#).warned(&["`height`"]);
    suggest("nes", r#"{"rows": [], "piece": "O", "queue": 3}"#).warned(&["`queue`", "`preview`"]);
}

#[test]
fn the_pages_of_a_fumen_are_counted_and_can_be_chosen() {
    let pages = case("k8-pages.fumen");
    let first = suggest("dt20 --piece O", &*pages);
    first.warned(&["page 1 of 2", "--page"]);
    assert_eq!(first.text(), answer("dt20", r#"{"rows": [], "piece": "O"}"#));
    for page in ["2", "last"] {
        let chosen = answer(&format!("dt20 --piece O --page {page}"), &pages);
        assert_eq!(chosen, answer("dt20", &case("clean.json")));
    }
    suggest("dt20 --piece O --page 3", &*pages).refused(&["ends at page 2"]);
    suggest("dt20 --piece O", &pages[..pages.len() - 4]).warned(&["page 2", "cut short"]);
    suggest("dt20 --piece O", "v100@7eEfEJ").refused(&["version 100"]);

    // The agent's best move on each page of its own game is the move that it played there.
    let sandbox = Sandbox::new();
    let moves = sandbox.run("play dt20 --max-pieces 70 --fumen game.txt --json").json_lines();
    for page in [1, 2, 30, 65, 70] {
        let answer = suggest(&format!("dt20 --page {page}"), sandbox.read("game.txt")).json();
        assert_eq!(answer["placements"][0]["cells"], moves[page - 1]["cells"], "{page}");
    }
}

#[test]
fn a_falling_piece_or_an_upside_down_board_gets_a_warning() {
    for agent in ["dt20", "nes"] {
        let ran = suggest(agent, case("r1-falling.json"));
        ran.warned(&["four floating cells", "shape of O"]);
        assert_eq!(ran.stderr.lines().count(), 1);
    }
    answer("dt20", &case("r1-falling.json").replace('O', "T"));
    suggest("dt20", case("r1-bottom-first.json")).warned(&["empty floor", "top first"]);
    suggest("dt20", "#########.\n######....\n##........\nO").warned(&["top first"]);
}

#[test]
fn a_letter_alone_is_a_piece_on_an_empty_board() {
    let both = suggest("dt20", format!("T\n{}", case("r3-picture.txt")));
    both.warned(&["line 1", "after its board"]);
    assert_eq!(both.text(), answer("dt20", "T") + &answer("dt20", &case("clean.json")));

    // A program that waits for the answer gets it without sending another line.
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("suggest dt20 --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (letter, count) in [("O\r\n", 9), ("T\n", 34)] {
        child.stdin.as_ref().unwrap().write_all(letter.as_bytes()).unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(list(&answer["placements"]).len(), count);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn input_with_no_position_gets_a_warning() {
    for input in ["", "# only a comment\n\n"] {
        suggest("dt20", input).warned(&["no position"]);
    }
}

#[test]
fn a_timeline_may_have_hyphens_and_begin_on_any_frame() {
    let request = case("timeline.txt");
    let expected = answer("nes --tap-hz 30", &request.replace("&inputFrameTimeline=X-", ""));
    let best = &serde_json::from_str::<Value>(&expected).unwrap()["placements"][0];
    assert_eq!((&best["cells"][0][0], &best["lines"]), (&json!(0), &json!(4)));
    for timeline in ["X-", "x.", "-X", "X-X."] {
        assert_eq!(answer("nes", &request.replace("X-", timeline)), expected, "{timeline}");
    }
    suggest("nes", request.replace("X-", "X?")).refused(&["inputFrameTimeline", "no timeline"]);
}

#[test]
fn a_request_gives_the_reaction_time() {
    let request = case("reaction.txt");
    let expected = answer("nes --reaction-frames 21", &request.replace("&reactionTime=21", ""));
    assert!(expected.contains("first_inputs") && answer("nes", &request) == expected);
    suggest("nes", request.replace("=21", "=350")).refused(&["reactionTime", "350"]);
}

#[test]
fn a_compressed_board_is_read() {
    let rows = [&["##........"][..], &["#########."; 4]].concat();
    let expected =
        answer("nes-microbit2", &json!({"rows": rows, "piece": "I", "preview": "T"}).to_string());
    assert_eq!(answer("nes-microbit2", &case("packed.txt")), expected);
    assert_eq!(answer("dt20", "18,bFFE,0 T"), answer("dt20", "....######\n#########.\nT"));
    suggest("dt20", case("packed.txt").replace("15", "14")).refused(&["compressed", "20 rows"]);
}

#[test]
fn a_comment_needs_no_space_after_its_sign() {
    let typed = case("comment.txt");
    let plain = typed.splitn(3, '\n').nth(2).unwrap();
    let expected = answer("dt20 --piece T", plain);
    for typed in [
        typed.clone(),
        format!("#TIJ\n#42\n#IIII__OO__ old\n{plain}"),
        plain.replace("3\n", "3#lines\n").replace("X_________", "X_________#1"),
    ] {
        assert_eq!(answer("dt20 --piece T", &typed), expected, "{typed}");
    }
    for row in ["#..........", "#__________", "#________", "##"] {
        suggest("dt20 --piece T", format!("{row}\n{plain}")).refused(&["line 1", "cells", "`//`"]);
    }
}

#[test]
fn the_combo_and_the_back_to_back_are_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "rules = 'guideline'\n[versus]\nattack = 1");
    let attack = |keys: &str| {
        let position = format!(r#"{{"rows": {:?}, "piece": "I"{keys}}}"#, ["#########."; 5]);
        let ran = sandbox.feed("suggest a.toml --json", position);
        assert_eq!(ran.stderr, "");
        number(&ran.json()["placements"][0]["value"]).round()
    };
    let keys =
        ["", r#", "back_to_back": true"#, r#", "b2b": 3"#, r#", "combo": 2, "backToBack": false"#];
    assert_eq!(keys.map(attack), [4.0, 5.0, 5.0, 5.0]);
}

/// The first release wrote this game, with no comment that names the pieces.
#[test]
fn the_following_pages_of_a_fumen_give_the_preview() {
    let game = "nes-microbit2 --seed 3 --depth 2";
    let moves = Sandbox::new().run(&format!("play {game} --max-pieces 121 --json")).json_lines();
    for page in (1..=120).step_by(7) {
        let answer = suggest(&format!("{game} --page {page}"), case("nes-game.fumen")).json();
        assert_eq!(answer["placements"][0]["cells"], moves[page - 1]["cells"], "{page}");
    }
}
