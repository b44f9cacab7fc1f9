//! `statusguard review`.

use std::path::PathBuf;

use clap::Args;
use statusguard_core::Settings;
use statusguard_offline::{Change, InputError, Purpose, Update};

use crate::args::Format;
use crate::commands::{Exit, Output, read_dump};
use crate::{input, output};

#[derive(Args)]
pub struct ReviewArgs {
    /// A JSON file, or - for standard input
    pub file: PathBuf,
    /// A dump of the live objects, to answer the rules' lookups (repeatable)
    #[arg(long, value_name = "PATH")]
    pub old: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: &ReviewArgs, settings: &Settings) -> Result<Output, InputError> {
    let request = input::read(&args.file)?;
    let exit = |allowed| if allowed { Exit::Allowed } else { Exit::Denied };
    if args.old.is_empty() {
        let verdict = statusguard_offline::review(&request, settings)?;
        let text = match args.format {
            Format::Text => output::text::verdict(&verdict, &[]),
            Format::Json => output::json(&verdict),
        };
        return Ok(Output::new(text, exit(verdict.allowed), &[]));
    }
    let prefilter = Change::new(Purpose::Check, settings, Update::Merge).prefilter();
    let (dump, errors) = read_dump(&args.old, &prefilter);
    if !errors.is_empty() {
        return Ok(Output::new(String::new(), Exit::BadInput, &errors));
    }
    let reviewed = statusguard_offline::review_against(&request, settings, &dump)?;
    let text = match args.format {
        Format::Text => output::text::verdict(&reviewed.verdict, &reviewed.not_checked),
        Format::Json => output::json(&reviewed),
    };
    Ok(Output::new(text, exit(reviewed.verdict.allowed), &[]))
}
