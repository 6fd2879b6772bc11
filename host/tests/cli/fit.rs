//! `fit` and `dataset`, on data whose answer is known.

use crate::support::{Sandbox, case, number};

const HEADER: &str = "col0,col1,col2,col3,col4,col5,col6,col7,col8,col9,eval\n";

/// Surfaces whose normalised labels are exactly `truth`, plus noise of up to `noise`.
fn data(count: u64, noise: f64, truth: impl Fn(&[f64]) -> f64) -> String {
    let mut state = 1u64;
    let mut draw = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / (1 << 24) as f64
    };
    let row = |_| {
        let heights: Vec<_> = (0..10).map(|_| (draw() * 12.0).floor()).collect();
        let label =
            -100.0 * (1.4 / (truth(&heights) + noise * (2.0 * draw() - 1.0)) - 1.0).ln() - 25.0;
        format!("{},{label:.4}\n", heights.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
    };
    HEADER.to_owned() + &(0..count).map(row).collect::<String>()
}

fn linear(h: &[f64]) -> f64 {
    0.9 - 0.02 * h[3] - 0.03 * (h[5] - h[6]).abs()
}

fn surface(sandbox: &Sandbox) -> toml::Value {
    sandbox.read("a.toml").parse::<toml::Table>().unwrap()["surface"].clone()
}

#[test]
fn least_squares_and_the_lasso_find_the_true_weights() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", data(4000, 0.02, linear));
    for (method, most) in [("ols", 10.0), ("lasso", 55.0), ("lasso --alpha 0.002", 4.0)] {
        let report = sandbox.run(&format!("fit {method} --data d.csv --out a.toml --json")).json();
        // Uniform noise of ±0.02 has a variance of 0.000133.
        assert!((0.00011..0.00016).contains(&number(&report["test_mse"])), "{report}");
        assert!(
            number(&report["test_r2"]) > 0.98 && number(&report["predictors"]) <= most,
            "{report}"
        );
        assert!((700.0..900.0).contains(&number(&report["test_rows"])));
        // The curve's slope there is about 0.0034, so the same noise on the raw scale is 11.5.
        assert!((9.0..17.0).contains(&number(&report["test_raw_mse"])), "{report}");
        for (name, weight) in [("col3", -0.02), ("ptp_5_6", -0.03)] {
            assert!((surface(&sandbox)["weights"][name].as_float().unwrap() - weight).abs() < 5e-4);
        }
    }
}

#[test]
fn trees_find_steps_that_a_line_cannot() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", data(2000, 0.02, |h| if h[2] > 4.0 && h[7] < 8.0 { 0.9 } else { 0.4 }));
    let fit = |method: &str| {
        sandbox.run(&format!("fit {method} --data d.csv --out a.toml --json")).json()
    };
    assert!(number(&fit("ols")["test_r2"]) < 0.7);
    assert!(number(&fit("boost --trees 60 --leaves 4")["test_r2"]) > 0.99);
    let tree = fit("tree");
    assert!(
        number(&tree["test_r2"]) > 0.99 && tree["max_depth"] == 4,
        "deeper fits only noise: {tree}"
    );
    let file = sandbox.read("a.toml");
    assert_eq!((fit("tree --threads 1"), sandbox.read("a.toml")), (tree, file));
}

#[test]
fn equal_surfaces_stay_on_one_side_of_the_split() {
    let sandbox = Sandbox::new();
    let noise = data(300, 0.3, |_| 0.7);
    sandbox.write("d.csv", noise.clone() + &noise[HEADER.len()..].repeat(5));
    let fit = |flags: &str| {
        sandbox
            .run(&format!(
                "fit tree --max-depth 64 --min-leaf 1 --data d.csv {flags} --out a.toml --json"
            ))
            .json()
    };
    let held_out = fit("");
    assert!(
        number(&held_out["train_r2"]) > 0.999 && number(&held_out["test_r2"]) < 0.0,
        "{held_out}"
    );
    assert!(number(&fit("--test d.csv")["test_r2"]) > 0.999);
}

#[test]
fn every_way_of_saving_the_data_gives_the_same_fit() {
    let sandbox = Sandbox::new();
    let clean = data(200, 0.02, linear);
    let fit = |contents: &[u8]| {
        sandbox.write("d.csv", contents);
        (sandbox.run("fit ols --data d.csv --out a.toml --json").text(), sandbox.read("a.toml"))
    };
    let by_line = |change: &dyn Fn(usize, Vec<&str>) -> String| {
        clean
            .lines()
            .enumerate()
            .map(|(nth, line)| change(nth, line.split(',').collect()) + "\n")
            .collect::<String>()
    };
    let expected = fit(clean.as_bytes());
    for text in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('-', "\u{2212}"),
        clean.replace(',', ", "),
        format!("# {clean}# a footer\n"),
        format!("# {}", clean.replace(',', " ")),
        by_line(&|nth, cells| cells.join(",") + if nth == 0 { ",note" } else { ",\"two\nlines\"" }),
        clean.to_uppercase().replace("COL", "Col_"),
        format!("Surfaces, \"level 18\n\n{}", clean.replace('\n', "\n\n,,,,,,,,,,\n")),
        by_line(&|_, cells| format!("\"{}\"", cells.join("\",\"").replace('.', ","))),
        by_line(&|_, cells| cells.into_iter().rev().collect::<Vec<_>>().join(",")),
        by_line(&|nth, cells| {
            format!(
                "{},{},{}",
                if nth == 0 { String::new() } else { nth.to_string() },
                cells.join(","),
                if nth == 0 { "ptp(0 1)" } else { "3" }
            )
        }),
    ] {
        assert!(fit(text.as_bytes()) == expected, "{}", &text[..200]);
    }
    let utf16: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(fit(&utf16) == expected);
}

#[test]
fn bad_data_is_named_by_line_and_column() {
    let sandbox = Sandbox::new();
    let after_a_gap = |row: &str| format!("A title\n{HEADER}0,0,0,0,0,0,0,0,0,0,1\n\n\n{row}\n");
    for (contents, parts) in [
        (after_a_gap("0,0,,0,0,0,0,0,0,0,1"), &["line 6, column `col2`", "missing"][..]),
        (after_a_gap("0,0,0,0,0,0,0,0,0,0"), &["line 6, column `eval`", "missing"]),
        (after_a_gap("0,0,0,0,0,0,0,0,0,0,n/a"), &["line 6, column `eval`", "`n/a`"]),
        (after_a_gap("0,0,0,0,0,0,0,0,0,0,NaN"), &["line 6, column `eval`"]),
        (after_a_gap("0,0,0,0,21,0,0,0,0,0,1"), &["line 6, column `col4`", "0 to 20"]),
        (after_a_gap("0,0,0,0,-1,0,0,0,0,0,1"), &["line 6, column `col4`"]),
        (after_a_gap("0,0,0,0,0,0,0,0,0,0,19,2"), &["line 6", "decimal comma"]),
        (after_a_gap("0,0,0,0,0,0,0,0,0,0,\"-1,234\""), &["line 6", "thousands"]),
        (after_a_gap("#N/A,0,0,0,0,0,0,0,0,0,1"), &["line 6, column `col0`"]),
        (HEADER.replace("col7", "col6"), &["line 1", "`col6`", "twice"]),
        (HEADER.replace("eval", "score"), &["line 1", "`eval`", "missing"]),
        (HEADER.into(), &["no rows"]),
        (after_a_gap(""), &["too few"]),
        ("1,2,3".into(), &["header"]),
    ] {
        sandbox.write("d.csv", contents);
        sandbox.run("fit lasso --data d.csv --out a.toml").refused(&[parts, &["d.csv"]].concat());
    }
    sandbox.run("fit ols --alpha 1 --data d.csv --out a.toml").refused(&["--alpha", "`lasso`"]);
    assert_eq!(sandbox.files(), ["d.csv"]);
}

/// The clean case, with the label of each row changed. `change` is also given the row's line number.
fn relabelled(header: &str, change: impl Fn(usize, f64) -> String) -> String {
    let row = |(line, row): (usize, &str)| {
        let (heights, label) = row.rsplit_once(',').unwrap();
        format!("{heights},{}\n", change(line, label.parse().unwrap()))
    };
    header.to_owned() + &(1..).zip(case("clean.csv").lines()).skip(1).map(row).collect::<String>()
}

#[test]
fn a_quote_that_swallows_rows_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    for lines in [&[101][..], &[101, 102], &[101, 140]] {
        let note =
            |line, label| format!("{label},{}", if lines.contains(&line) { "\"steep" } else { "" });
        sandbox.write("d.csv", relabelled(&HEADER.replace('\n', ",note\n"), note));
        sandbox.run("fit lasso --data d.csv --out a.toml").refused(&["line 101", "quote"]);
    }
}

#[test]
fn labels_on_another_scale_are_rescaled_with_a_warning() {
    let sandbox = Sandbox::new();
    let fit = |offset: f64, factor: f64| {
        sandbox
            .write("d.csv", relabelled(HEADER, |_, label| ((label + offset) * factor).to_string()));
        sandbox.run("fit lasso --data d.csv --out a.toml --json")
    };
    let clean = fit(0.0, 1.0);
    assert_eq!(clean.stderr, "");
    let clean = clean.json();
    assert_eq!((&clean["train_rows"], &clean["predictors"]), (&117.into(), &28.into()));
    for (offset, factor) in [(0.0, 1e-5), (150.0, 1000.0), (0.0, 1000.0), (-5000.0, 1.0)] {
        let ran = fit(offset, factor);
        ran.warned(&["scale"]);
        let report = ran.json();
        let ratio =
            number(&report["test_raw_mse"]) / number(&clean["test_raw_mse"]) / factor / factor;
        assert!(number(&report["test_r2"]) > 0.9 && (0.3..3.0).contains(&ratio), "{report}");
    }
    fit(1.0, 0.0).warned(&["explains none"]);
}

#[test]
fn the_whole_pipeline_runs_with_no_outside_data() {
    let sandbox = Sandbox::new();
    for (level, from) in [(18, ""), (19, "--from a.toml")] {
        let dataset =
            format!("dataset nes --level {level} --depth 1 --surfaces 1500 --out d.csv --json");
        assert_eq!(sandbox.run(&dataset).json()["surfaces"], 1500);
        let fit = format!(
            "fit lasso --alpha 0.0001 --data d.csv --level {level} {from} --out a.toml --json"
        );
        assert!(number(&sandbox.run(&fit).json()["test_r2"]) > 0.3);
    }
    let file: toml::Table = sandbox.read("a.toml").parse().unwrap();
    assert_ne!(file["surface"], file["level_19"]["surface"]);
    let report = sandbox.run("eval a.toml --games 10 --max-lines 100 --json").json();
    assert!(number(&report["mean_lines"]) > 20.0, "{report}");
}

#[test]
fn a_model_too_large_for_a_board_is_refused_with_both_sizes() {
    let sandbox = Sandbox::new();
    // A tree of 500,001 leaves, of which only the first is ever reached.
    let trees = format!("IaEHAP8AAAD/AAAA{}", "/wAAAP8AAAD/AAAA".repeat(166_666) + "/wAAAA==");
    sandbox.write("huge.toml", format!("[surface]\ntrees = \"{trees}\""));
    sandbox.run("flash huge.toml --board pico --out a.uf2").refused(&["2000316", "1830912"]);
}
