//! Gives the linker the memory map of the board that is being built.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=memory");
    let board = match (cfg!(feature = "microbit"), cfg!(feature = "pico")) {
        (false, false) => return Ok(()),
        (true, false) => "microbit",
        (false, true) => "pico",
        (true, true) => return Err(io::Error::other("build one board at a time")),
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::copy(format!("memory/{board}.x"), out.join("memory.x"))?;
    println!("cargo::rustc-link-search={}", out.display());
    for argument in ["--nmagic", "-Tlink.x", "-Tdefmt.x"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
