//! No command destroys an agent by accident, or starts work whose result it could not write.

use lanefall::fit::Dataset;

use crate::support::{Sandbox, case, run};

#[test]
fn no_output_of_another_kind_replaces_an_agent_file() {
    let typed = "# mine\r\n[Weights]  # by hand\r\nhoels = -1\r\n";
    let utf16 = format!("\u{feff}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, agent) in [
        ("a.toml", run("agents dt20").text().into_bytes()),
        ("mine", run("agents neuro").text().into()),
        ("mine", "weights = { holes = -1 }".into()),
        ("mine", utf16),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, &agent);
        for command in [
            "export dt20 --out",
            "eval dt20 --csv",
            "eval dt20 --svg",
            "bench dt20 --csv",
            "bench dt20 --svg",
            "report dt20 --out",
            "play dt20 --gif",
            "play dt20 --fumen",
            "dataset dt20 --out",
            "flash dt20 --board pico --out",
        ] {
            let cause = if name == "mine" { "holds an agent" } else { name };
            sandbox.run(&format!("{command} {name}")).refused(&[cause]);
        }
        let data = Dataset::new([([0; 10], 1.0)], "one").unwrap();
        assert!(data.save(sandbox.path(name)).unwrap_err().to_string().contains("holds an agent"));
        assert_eq!((std::fs::read(sandbox.path(name)).unwrap(), sandbox.files().len()), (agent, 1));
    }
}

#[test]
fn an_output_replaces_an_earlier_one_of_its_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[weights]\nholes = 1");
    for command in [
        "export dt20 --out a",
        "eval dt20 --height 5 --csv b --svg c",
        "report a.toml --games 2 --out d",
        "play dt20 --max-pieces 2 --gif e --fumen f",
        "flash dt20 --board microbit --out g",
    ] {
        sandbox.run(command).text();
        sandbox.run(command).text();
    }
}

#[test]
fn a_fit_in_place_may_add_or_renew_a_model_but_drops_none() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", case("clean.csv"));
    let fit = |flags: &str| sandbox.run(&format!("fit ols --data d.csv --out a.toml {flags}"));
    for (agent, flags, lost) in [
        ("dt20", "--from a.toml", "[weights]"),
        ("nes-microbit2", "--from ./a.toml --level 19", "[level_19.network]"),
    ] {
        let before = run(&format!("agents {agent}")).text();
        sandbox.write("a.toml", &before);
        fit(flags).refused(&["a.toml", lost, "--out"]);
        assert!(sandbox.read("a.toml") == before);
    }
    fit("").text();
    fit("--from a.toml --level 19").text();
    fit("--from a.toml --level 19 --seed 1").text();
    assert!(sandbox.read("a.toml").contains("[level_19.surface]"));
}

/// A limit of no bytes on the size of files acts as a full disk does: a file can be created, but not written.
#[cfg(unix)]
#[test]
fn work_does_not_start_if_the_disk_has_no_room_for_its_result() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", case("clean.csv"));
    for command in [
        "train --height 4 --generations 1 --out a.toml",
        "fit ols --data d.csv --out a.toml",
        "dataset dt20 --surfaces 5 --out a.csv",
        "eval dt20 --height 4 --csv a.csv",
    ] {
        let lanefall = env!("CARGO_BIN_EXE_lanefall");
        let line = format!("trap '' XFSZ; ulimit -f 0; exec '{lanefall}' {command}");
        let mut shell = std::process::Command::new("sh");
        let output = shell.args(["-c", &line]).current_dir(sandbox.path("")).output().unwrap();
        let ran = crate::support::Ran::from(output);
        ran.refused(&["cannot write a."]);
        assert_eq!((ran.stdout.as_str(), sandbox.files().len()), ("", 1), "{command}");
    }
}
