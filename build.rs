//! Links the module small: every request pays for its memory in a fresh instance.

fn main() {
    println!("cargo::rerun-if-env-changed=TARGET");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        // The default is 1 MiB. Nothing recurses deeper than a comparison's 32 levels.
        println!("cargo::rustc-link-arg=-zstack-size=131072");
        if std::env::var("DEBUG").is_ok_and(|debug| debug == "false") {
            // The linker pads each index to five bytes, unless there is no debug information.
            println!("cargo::rustc-link-arg=--compress-relocations");
            println!("cargo::rustc-link-arg=--strip-debug");
        }
    }
}
