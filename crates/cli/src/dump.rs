//! `statusguard dump`.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::Resettable;
use statusguard_core::Settings;
use statusguard_offline::{Dump, InputError, Needs, Refusal};
use tempfile::NamedTempFile;

use crate::commands::{Exit, Output, fill_dump};
use crate::live::{Cluster, LiveArgs};

#[derive(Args)]
// With no files it reads the cluster, so the cluster's flags need no --live.
#[command(mut_args = |arg: clap::Arg| arg.requires(Resettable::Reset))]
pub struct DumpArgs {
    /// Files, folders such as a must-gather, or - for standard input [default: the live cluster]
    #[arg(value_name = "DUMP", conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// The file to write, which only you may then read
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

pub fn run(args: &DumpArgs, settings: &Settings) -> Result<Output, InputError> {
    let name = args.output.display().to_string();
    let unwritable = |error| InputError::new(&name, format_args!("cannot be written: {error}"));
    // Before the reading, which can take minutes.
    let draft = draft_of(args).map_err(unwritable)?;
    let mut dump = Dump::for_redaction(settings);
    if args.paths.is_empty() {
        let mut cluster = Cluster::filling(dump, &args.cluster)?;
        cluster.read_everything(settings)?;
        dump = cluster.dump;
    } else {
        let errors = fill_dump(&mut dump, &args.paths, &Needs::prefilter_of_all(settings));
        // What could not be read would pass for what the cluster lacks.
        if !errors.is_empty() {
            return Ok(Output::new(String::new(), Exit::BadInput, &errors));
        }
    }
    let count = dump.write_redacted(BufWriter::new(draft.as_file())).map_err(unwritable)?;
    if count == 0 {
        let why = dump.unread().next().map(|unread| format!(": {}", unread.reason));
        let problem = format!("has no object that statusguard reads{}", why.unwrap_or_default());
        return Err(InputError::new("the input", problem));
    }
    draft.persist(&args.output).map_err(|error| unwritable(error.error))?;
    let mut text = format!("Wrote {count} objects to {name}, with digests in place of secrets.\n");
    for unread in dump.unread().filter(|unread| unread.refusal != Refusal::NotServed) {
        text += &format!("Incomplete: {}.\n", unread.reason);
    }
    Ok(Output::new(text, Exit::Allowed, &[]))
}

/// A file of mode 600 beside the output, which takes its place once it is whole.
fn draft_of(DumpArgs { paths, output, .. }: &DumpArgs) -> io::Result<NamedTempFile> {
    if output == Path::new("-") || output.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is no ordinary file"));
    }
    if let Ok(existing) = output.canonicalize()
        && paths.iter().any(|path| path.canonicalize().is_ok_and(|path| existing.starts_with(path)))
    {
        return Err(io::Error::other("it is part of the input, which would be lost"));
    }
    NamedTempFile::new_in(output.parent().unwrap_or(output))
}
