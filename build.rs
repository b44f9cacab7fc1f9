//! Sets the module's stack size, which every request pays for in its fresh instance.

fn main() {
    println!("cargo::rerun-if-env-changed=TARGET");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        // The default is 1 MiB. Nothing recurses deeper than a comparison's 32 levels.
        println!("cargo::rustc-link-arg=-zstack-size=131072");
    }
}
