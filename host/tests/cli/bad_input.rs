//! Wrong flags and names.

use crate::support::Sandbox;

#[test]
fn each_is_refused_by_name() {
    let sandbox = Sandbox::new();
    for (arguments, parts) in [
        ("eval dellacheri", &["`dellacheri`", "did you mean `dellacherie`"][..]),
        ("eval missing.toml", &["missing.toml", "no such file"]),
        ("eval .", &["cannot read ."]),
        ("eval dt20 --games 0", &["--games", "from 1"]),
        ("eval dt20 --games 99999999999999999999", &["--games"]),
        ("eval dt20 --height 3", &["--height", "from 4 to 20"]),
        ("eval dt20 --height 276", &["--height", "from 4 to 20"]),
        ("eval dt20 --depth 0", &["--depth", "from 1 to 6"]),
        ("eval dt20 --threads 0", &["--threads"]),
        ("eval dt20 --max-pieces 0", &["--max-pieces"]),
        ("eval dt20 --simd scaler", &["--simd", "did you mean `scalar`"]),
        ("eval dt20 --rules classics", &["--rules", "did you mean `classic`"]),
        ("eval dt20 --tap-hz 12", &["--tap-hz", "no sense", "`classic`"]),
        ("eval dt20 --rules marathon --level 3", &["--level", "`marathon`"]),
        ("eval dt20 --no-tucks", &["--no-tucks", "`classic`"]),
        ("eval nes --height 10", &["--height", "`nes`"]),
        ("eval nes --tap-hz 13", &["--tap-hz", "10, 12, 15, 20 or 30"]),
        ("eval nes --level 20", &["--level", "0 to 19, 29 or 39"]),
        ("eval dt20 --preview 7", &["--preview", "from 0 to 6"]),
        ("eval dt20 --hold --no-hold", &["--hold", "--no-hold"]),
        ("compare dt20 nes", &["--rules classic", "--rules nes", "choose with --rules"]),
        ("bench --repeats 0", &["--repeats", "from 1 to 100"]),
        ("export dt20 --level 18 --out a.bin", &["--level"]),
        ("train --out a.toml --objective points", &["--objective", "lines, score"]),
        ("train --out a.toml --tap-hz 12 --run-dir r", &["--tap-hz"]),
        ("compare dt20", &["AGENT"]),
        ("compare dt10 dt20 bcts --games 10000000", &["3 agents", "limit of 20 million"]),
        ("train dqn --out a.toml --features all --replay 10000000", &["--replay", "limit"]),
        ("bench --time 0", &["--time"]),
        ("bench --depth 4", &["`--depth 3` or less"]),
        ("agents dt2", &["did you mean `dt20`"]),
        ("train gaa --out a.toml", &["`gaa`", "did you mean `ga`"]),
        ("train --out a.toml --preset kotur", &["did you mean `kothur`"]),
        ("train --out a.toml --features holes,bumpyness", &["did you mean `bumpiness`"]),
        ("train --out a.toml --population 1", &["--population"]),
        ("train --out a.toml --population 100000 --games 1000", &["limit"]),
        ("train --out no/such/a.toml", &["no/such/a.toml", "directory does not exist"]),
        ("train cem --out a.toml --preset kothur --run-dir r", &["preset of the method `ga`"]),
        ("train lpi --out a.toml --population 5", &["--population"]),
        ("train --out a.toml --resume", &["no unfinished run"]),
        ("train --out a.toml --time soon", &["--time", "8h"]),
        ("train --out a.toml --from dt2O", &["did you mean `dt20`"]),
        ("train --out a.toml --from dt20 --features lines", &["dt20", "none of the features"]),
        ("train --out no/a.toml --run-dir r", &["directory does not exist"]),
        ("train --out .", &["is a directory"]),
        ("train --out new/", &["is a directory"]),
    ] {
        let ran = sandbox.run(arguments);
        ran.refused(parts);
        assert_eq!((ran.stdout.as_str(), sandbox.files().len()), ("", 0), "{arguments}");
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::new();
    sandbox.write("kept", "[weights]\nholes = -1");
    for command in [
        "fit ols --data kept --out ./kept",
        "dataset kept --out kept",
        "export kept --out kept",
        "flash kept --board pico --out kept",
        "eval kept --csv kept",
        "eval dt20 --svg new --csv ./new",
        "play dt20 --gif new --fumen new",
        "train --run-dir . --out lock",
    ] {
        sandbox.run(command).refused(&["for something else"]);
    }
    assert_eq!(sandbox.read("kept"), "[weights]\nholes = -1");
}

#[test]
fn an_output_that_a_built_in_agent_would_hide_gets_a_warning() {
    let sandbox = Sandbox::new();
    for command in ["export dt20", "train --height 4 --generations 1 --population 2"] {
        sandbox.run(&format!("{command} --out champion")).warned(&["./champion"]);
    }
}
