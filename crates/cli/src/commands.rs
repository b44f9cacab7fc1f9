//! Runs each subcommand.

use std::path::PathBuf;

use clap::CommandFactory;
use statusguard::{Rule, Settings};
use statusguard_offline::{Dump, InputError, Sieve, read_settings};

use crate::args::{Cli, Command, Format};
use crate::{check, input, manifests, plan, preflight, render};

#[derive(Clone, Copy)]
pub enum Exit {
    Allowed = 0,
    Denied = 1,
    BadInput = 2,
}

pub struct Output {
    pub text: String,
    /// For standard error.
    pub errors: Vec<String>,
    pub exit: Exit,
}

impl Output {
    pub fn new(text: String, exit: Exit, errors: &[InputError]) -> Self {
        let exit = if errors.is_empty() { exit } else { Exit::BadInput };
        Self { text, errors: errors.iter().map(InputError::to_string).collect(), exit }
    }
}

impl From<InputError> for Output {
    fn from(error: InputError) -> Self {
        Self::new(String::new(), Exit::BadInput, &[error])
    }
}

pub fn run(cli: Cli) -> Result<Output, InputError> {
    refuse_stdin_twice(&cli)?;
    let settings_file = cli.settings.map(|path| input::read(&path)).transpose()?;
    let settings = settings_file.as_ref().map(read_settings).transpose()?.unwrap_or_default();
    let text = match cli.command {
        Command::Check(args) => return check::check(&args, &settings),
        Command::Review(args) => return check::review(&args, &settings),
        Command::Plan(args) => return plan::run(&args, &settings),
        Command::Preflight(args) => return Ok(preflight::run(&args, &settings)),
        Command::Manifests(args) => manifests::run(&args, settings_file.as_ref())?,
        Command::Explain { rule, format } => match (rule, format) {
            (Some(rule), Format::Text) => render::explain::one(rule, &settings),
            (Some(rule), Format::Json) => render::json(&rule.info()),
            (None, Format::Text) => render::explain::all(&settings),
            (None, Format::Json) => {
                render::json(&Vec::from_iter(Rule::ALL.iter().map(|rule| rule.info())))
            }
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "statusguard", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    Ok(Output::new(text, Exit::Allowed, &[]))
}

/// The second reader would get nothing, and pass it.
fn refuse_stdin_twice(cli: &Cli) -> Result<(), InputError> {
    let paths: Vec<&PathBuf> = match &cli.command {
        Command::Check(args) => args.paths.iter().chain(&args.old).collect(),
        Command::Plan(args) => args.paths.iter().chain(&args.apply).chain(&args.delete).collect(),
        Command::Review(args) => args.old.iter().chain([&args.file]).collect(),
        Command::Preflight(args) => args.paths.iter().collect(),
        Command::Manifests(_) | Command::Explain { .. } | Command::Completions { .. } => Vec::new(),
    };
    match paths.into_iter().chain(&cli.settings).filter(|path| *path == input::STDIN).count() {
        0 | 1 => Ok(()),
        _ => Err(InputError::new("<stdin>", "is named twice, and can be read only once")),
    }
}

/// A file in a folder is parsed only if it names a guarded kind, or one of `more_kinds`. A
/// must-gather has thousands of others, some of them broken.
pub fn read_dump(paths: &[PathBuf], more_kinds: &[&'static str]) -> (Dump, Vec<InputError>) {
    let sieve = Sieve::new(&Settings::default()).and_kinds(more_kinds.iter().copied());
    let mut dump = Dump::default();
    let errors = input::read_each(paths, &sieve, |source| dump.read(source));
    (dump, errors)
}
