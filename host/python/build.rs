//! Lets the linker of macOS leave Python's symbols to the interpreter, in builds that maturin does not run.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    pyo3_build_config::add_extension_module_link_args();
}
