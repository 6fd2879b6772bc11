//! `suggest`

use serde_json::{Value, json};

use crate::support::{Sandbox, list, number};

fn suggest(arguments: &str, position: Value) -> Vec<Value> {
    let answer = Sandbox::new().feed(&format!("suggest {arguments} --json"), position.to_string());
    list(&answer.json()["placements"]).into()
}

#[test]
fn values_and_features_are_in_the_units_of_the_file() {
    let placements = suggest("dellacherie", json!({"rows": ["####..####"], "piece": "o", "x": 1}));
    let features = json!({
        "landing_height": 0.5, "eroded_cells": 2, "row_transitions": 42,
        "column_transitions": 10, "holes": 0, "cumulative_wells": 0,
    });
    let cells = [[4, 0], [4, 1], [5, 0], [5, 1]];
    let best = json!({"piece": "O", "cells": cells, "spin": "none", "lines": 1, "value": -50.5, "risk": 0.0, "depth": 1, "features": features});
    assert_eq!((placements.len(), &placements[0]), (9, &best));
    assert!(placements.is_sorted_by(|a, b| number(&a["value"]) >= number(&b["value"])));
}

#[test]
fn losing_placements_are_left_out() {
    let floating = ["#########.", "..........", "..........", ".........."];
    assert!(suggest("dt20", json!({"rows": floating, "piece": "T", "height": 4.0})).is_empty());
    let only = suggest("dt20 --height 4", json!({"rows": floating, "piece": "I"}));
    assert_eq!((only.len(), &only[0]["lines"]), (1, &json!(1)));
}

#[test]
fn a_position_means_the_same_however_it_is_typed() {
    let answer = |flags: &str, typed: &str| {
        Sandbox::new().feed(&format!("suggest dt20 {flags} --json"), typed).text()
    };
    let position = json!({"rows": ["#.........", "####..####"], "piece": "O"});
    let expected = answer("", &position.to_string());
    for typed in [
        &format!("{position:#}"),
        &format!("[\n{position:#}\n]"),
        &position.to_string().to_uppercase(),
        "#.........\n####..####\nO",
        "```text\n#.........\n####..####\nO\n```",
        "#.........\r####..####\rO\r",
        "\u{feff}\r\n  x_________ \r\n  IIII__jjjl\r\nPiece: o\r\n",
        "1,0,0,0,0,0,0,0,0,0\n1 1 1 1 0 0 1 1 1 1\npiece = O",
        "|          |\n|#         |\n|####  ####|\n+----------+\nO",
        "|#.........|\n|####..####|\n|__________|\nO",
        &json!({"rows": position["rows"], "piece": "O", "level": "easy", "tap_hz": "slow"})
            .to_string(),
        "{\"note\": \"}\\\"]\",\n\"rows\": [\"#.........\", \"####..####\"],\n\"piece\": \"O\"}",
        "v115@RhA8IeD8BeD8JeAgH O",
        "https://fumen.zui.jp/?m115%40RhA8IeD8?BeD8JeTJJ",
    ] {
        assert_eq!(answer("", typed), expected, "{typed}");
    }
    assert_eq!(answer("", &format!("{:#}", json!(vec![&position; 400]))), expected.repeat(400));
    Sandbox::new().feed("suggest dt20", format!("[{position}, {{}}]")).refused(&["position 2"]);
    Sandbox::new()
        .feed("suggest dt20", "#.........\n----------\n#.........\nO")
        .refused(&["line 3", "floor"]);
    assert_eq!(answer("--piece o", &"#.........\n####..####\n\n".repeat(2)), expected.repeat(2));
}

#[test]
fn each_line_gets_an_answer_until_one_is_malformed() {
    let good = r#"{"rows": [], "piece": "T"}"#;
    for (bad, parts) in [
        ("nonsense", &["JSON"][..]),
        ("[1]", &["JSON object"]),
        ("####..###", &["9 cells"]),
        ("####..####\n", &["`piece` is missing", "--piece"]),
        ("v115@RhA8IeD", &["cut short"]),
        ("v115@//AgH", &["damaged"]),
        (r#"{"rows": [], "piece": "T", "Piece": "I"}"#, &["`piece`", "twice"]),
        (r#"{"piece": "T"}"#, &["`rows` is missing"]),
        (r#"{"rows": []}"#, &["`piece` is missing"]),
        (r#"{"rows": 7, "piece": "T"}"#, &["`rows`", "list"]),
        (r#"{"rows": ["..."], "piece": "T"}"#, &["`rows`", "10 cells wide"]),
        (r#"{"rows": ["....?....."], "piece": "T"}"#, &["`rows`", "'?'"]),
        (r#"{"rows": [], "piece": "Q"}"#, &["`piece`", "`Q`"]),
        (r#"{"rows": [], "piece": "T", "height": 21}"#, &["`height`", "from 4 to 20"]),
        (r#"{"rows": [], "piece": "T", "height": -1}"#, &["`height`"]),
        (
            &json!({"rows": vec!["#........."; 5], "piece": "T", "height": 4}).to_string(),
            &["5 rows"],
        ),
    ] {
        let input = format!("\u{feff}{good}\r\n\r\n{good}\n{bad}\n{good}\n");
        let ran = Sandbox::new().feed("suggest dt20 --json", input);
        ran.refused(&[parts, &["line 4"]].concat());
        assert_eq!(ran.stdout.lines().count(), 2);
    }
}
