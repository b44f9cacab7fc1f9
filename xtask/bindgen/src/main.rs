//! `statusguard-bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does. That command takes
//! far longer to compile, and its version would have to be kept equal to the lock file's.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [module, folder] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        bail!("usage: statusguard-bindgen MODULE FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("statusguard")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(folder)
}
