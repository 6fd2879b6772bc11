//! Names and paths stay text in a terminal and in a plot, and a file's name does not mislead.

use crate::support::{Sandbox, case};

/// A name that would set a terminal's title, with a character that XML forbids.
const NAME: &str = "a\u{1b}]0;b\u{7}\u{9b}\u{ffff}";

fn is_plain(text: &str) -> bool {
    !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{ffff}'])
}

#[cfg(unix)]
#[test]
fn no_path_or_argument_reaches_the_terminal_or_a_plot_raw() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{NAME}.toml"), "[weights]\nholes = -1");
    sandbox.write(&format!("{NAME}.bad"), "holes");
    sandbox.write("clean.csv", case("clean.csv"));
    for command in [
        "eval @.toml --games 2 --svg plot.svg",
        "compare @.toml dt20 --games 2 --height 5",
        "bench @.toml --time 30ms --svg bench.svg",
        "eval @.bad",
        "eval @.missing",
        "eval dt20 --seed @",
        "eval dt20 --@",
        "export dt20 --out @.bin",
        "export dt20 --out @/a.bin",
        "flash dt20 --board pico --out @.uf2",
        "flash dt20 --drive @",
        "dataset dt20 --surfaces 5 --out @.csv",
        "fit ols --data @.bad --out a.toml",
        "fit ols --data clean.csv --out @.fit",
        "train --height 4 --population 2 --generations 1 --run-dir @.run --out @.out",
        "report @.run --games 1 --out report.html",
        "report @.none --out report.html",
    ] {
        let ran = sandbox.run(&command.replace('@', NAME));
        assert!(is_plain(&ran.stdout) && is_plain(&ran.stderr), "{command}: {ran:?}");
    }
    for name in ["plot.svg", "bench.svg", "report.html"] {
        let text = sandbox.read(name);
        assert!(is_plain(&text) && text.contains(r"\u{ffff}"), "{name}");
    }
}

#[test]
fn a_file_name_that_promises_another_format_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("clean.csv", case("clean.csv"));
    for (command, parts) in [
        ("play dt20 --max-pieces 2 --gif a.png", &["GIF", ".png"][..]),
        ("eval dt20 --games 2 --height 5 --svg a.pdf", &["SVG", ".pdf"]),
        ("eval dt20 --games 2 --height 5 --csv a.xlsx", &["CSV", ".xlsx"]),
        ("dataset dt20 --surfaces 5 --out a.json", &["CSV", ".json"]),
        ("fit ols --data clean.csv --out a.bin", &["TOML", ".bin"]),
        (
            "train --height 4 --population 2 --generations 1 --run-dir r --out a.uf2",
            &["TOML", "flash"],
        ),
        ("report dt20 --games 1 --out a.pdf", &["HTML", ".pdf"]),
    ] {
        sandbox.run(command).refused(parts);
    }
    assert_eq!(sandbox.files(), ["clean.csv"]);
    for name in ["a.bin", "a.image", "a"] {
        assert_eq!(sandbox.run(&format!("export dt20 --out {name}")).stderr, "");
    }
}
