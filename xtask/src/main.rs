//! `cargo run -p xtask -- generate [FILE...]` and `cargo run -p xtask -- annotate MODULE OUTPUT`.

use std::fs;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["generate", ref only @ ..] => {
            let mut files = xtask::generated_files()?;
            files.retain(|(path, _)| only.is_empty() || only.contains(&path.as_str()));
            files.into_iter().try_for_each(|(path, text)| {
                fs::write(xtask::root().join(&path), text)
                    .with_context(|| format!("writing {path}"))
            })
        }
        ["annotate", module, output] => {
            let module = fs::read(module).with_context(|| format!("reading {module}"))?;
            fs::write(output, xtask::annotated(module)?)
                .with_context(|| format!("writing {output}"))
        }
        _ => bail!("usage: xtask generate [FILE...] | xtask annotate MODULE OUTPUT"),
    }
}
