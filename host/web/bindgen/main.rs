//! Does what `wasm-bindgen --target web --out-dir FOLDER --out-name NAME MODULE` does.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, folder, name] = &arguments[..] else {
        return Err("usage: lanefall-bindgen MODULE FOLDER NAME".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true);
    Ok(bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?)
}
