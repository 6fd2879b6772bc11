//! Reports, plots, rows and animations. `../outside` shows a report to a browser.

use crate::support::{Sandbox, list, number, run};

const SMALL: &str = "--height 6 --population 12 --games 4";

#[test]
fn a_report_holds_every_run_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    let hostile = "<script>&\"x";
    sandbox
        .run(&format!("train cem {SMALL} --generations 70 --run-dir {hostile} --out a.toml"))
        .text();
    sandbox.run("train neuro --layers 4 --population 8 --generations 2 --games 1 --run-dir net --out b.toml").text();
    let before = sandbox.read("net/checkpoint.json");
    let answer = sandbox.run(&format!("report net {hostile} --games 7 --out r.html --json")).json();
    assert_eq!((&answer["runs"], sandbox.read("net/checkpoint.json")), (&2.into(), before));

    let page = sandbox.read("r.html");
    assert!(page.contains("&lt;script&gt;&amp;") && !page.contains("<script>"));
    let first_plot = page.split("<figure").nth(1).unwrap();
    assert!(first_plot.contains("in validation"));
    // Three curves, the weights of the linear run, and the games of both.
    assert_eq!(page.matches("<svg").count(), 6);
    assert!(page.contains("rows_with_holes"));
    assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("://"));

    // The test games are those of `eval`.
    let report = sandbox.run("eval a.toml --height 6 --games 7 --max-pieces 5000 --json").json();
    assert!(page.contains(&format!("<td>{:.1} (95%", number(&report["mean_score"]))), "{report}");
}

#[test]
fn a_report_takes_runs_of_format_1_in_mid_run_and_names_what_is_no_run() {
    let sandbox = Sandbox::new();
    let mut report = sandbox.command("report --games 2 --out r.html");
    let samples =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/runs-v1")).unwrap();
    crate::support::Ran::from(
        report.args(samples.map(|entry| entry.unwrap().path())).output().unwrap(),
    )
    .text();
    assert_eq!(
        sandbox.read("r.html").matches(", unfinished").count(),
        crate::support::METHODS.len()
    );
    sandbox.run("report nowhere --out other.html").refused(&["nowhere", "no checkpoint"]);
    assert_eq!(sandbox.files(), ["r.html"]);
}

#[test]
fn eval_writes_a_dot_and_a_row_for_each_game() {
    let sandbox = Sandbox::new();
    sandbox.write("<b>.toml", "[weights]\nlanding_height = -1");
    let report = sandbox.run("eval <b>.toml --games 12 --svg a.svg --csv a.csv --json").json();
    let row = |game: &serde_json::Value| {
        format!("{},{},{},{}\n", game["lines"], game["pieces"], game["score"], game["died"])
    };
    let rows: String = list(&report["results"]).iter().map(row).collect();
    assert_eq!(sandbox.read("a.csv"), format!("lines,pieces,score,died\n{rows}"));
    let plot = sandbox.read("a.svg");
    assert!(plot.contains("&lt;b&gt;.toml") && !plot.contains("<b>"));
    // There is a dot for each game, and one at each end of the line of the mean.
    assert_eq!(plot.matches("<circle").count(), 12 + 2);
    sandbox.run("eval dt20 --svg missing/a.svg").refused(&["missing/a.svg"]);
}

#[test]
fn bench_writes_no_formula_into_a_spreadsheet() {
    let sandbox = Sandbox::new();
    sandbox.write("=1+1", "[weights]\nholes = -1");
    sandbox.run("bench =1+1 --time 0.1s --threads 2 --simd scalar --svg a.svg --csv a.csv").text();
    let rows = sandbox.read("a.csv");
    let rows: Vec<_> = rows.lines().collect();
    assert!(
        rows[0].starts_with("agent,features,simd,threads,")
            && rows[2].starts_with("'=1+1,1,scalar,2,"),
        "{rows:?}"
    );
    assert!(sandbox.read("a.svg").contains("=1+1 scalar"));
}

#[test]
fn the_last_frame_of_a_gif_is_the_last_board() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("play dellacherie --max-pieces 41 --gif a.gif").text();
    let mut decoder =
        gif::Decoder::new(std::fs::File::open(sandbox.path("a.gif")).unwrap()).unwrap();
    let (width, mut frames) = (usize::from(decoder.width()), 0);
    let mut picture = vec![0; width * usize::from(decoder.height())];
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let changes = picture
            .iter_mut()
            .zip(frame.buffer.iter())
            .filter(|(_, new)| Some(**new) != frame.transparent);
        changes.for_each(|(pixel, &new)| *pixel = new);
        frames += 1;
    }
    assert_eq!(frames, 42);
    // Cells are 14 pixels, inside a margin of one. The top left one is empty.
    let colour = |x: usize, y: usize| picture[(14 * y + 20) * width + 14 * x + 20];
    let row = |y| {
        (0..10).map(|x| if colour(x, y) == colour(0, 0) { '.' } else { '#' }).collect::<String>()
    };
    let rows = (0..20).map(row).filter(|row| row.contains('#') && row.contains('.'));
    let board: String = rows.map(|row| row + "\n").collect();
    assert!(text.contains(&format!("\n\n{board}Capped")), "{board}\n{text}");
    run("play dt20 --max-pieces 5001 --gif a.gif").refused(&["5000"]);
}

#[test]
fn watch_needs_a_terminal() {
    run("watch dt20").refused(&["terminal", "`play`"]);
    run("watch").refused(&["terminal"]);
    run("watch dt02").refused(&["did you mean"]);
}
