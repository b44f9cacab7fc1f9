//! Runs each subcommand.

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use statusguard::{Rule, Settings};
use statusguard_offline::{Checker, Dump, InputError, Report, Update, read_settings};

use crate::args::{CheckArgs, CheckFormat, Cli, Command, Format, PlanArgs};
use crate::{input, render};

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
    let settings = cli.settings.map(|path| read_settings(&input::read(&path)?));
    let settings = settings.transpose()?.unwrap_or_default();
    let text = match cli.command {
        Command::Check(args) => return Ok(check(args, settings)),
        Command::Review { file, format } => return review(&file, format, &settings),
        Command::Plan(args) => return Ok(plan(&args)),
        Command::Preflight(args) => return Ok(crate::preflight::run(&args, &settings)),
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
        Command::Review { file, .. } => vec![file],
        Command::Preflight(args) => args.paths.iter().collect(),
        Command::Explain { .. } | Command::Completions { .. } => Vec::new(),
    };
    match paths.into_iter().chain(&cli.settings).filter(|path| *path == input::STDIN).count() {
        0 | 1 => Ok(()),
        _ => Err(InputError::new("<stdin>", "is named twice, and can be read only once")),
    }
}

fn review(file: &Path, format: Format, settings: &Settings) -> Result<Output, InputError> {
    let verdict = statusguard_offline::review(&input::read(file)?, settings)?;
    let text = match format {
        Format::Text => render::text::verdict(&verdict),
        Format::Json => render::json(&verdict),
    };
    Ok(Output::new(text, if verdict.allowed { Exit::Allowed } else { Exit::Denied }, &[]))
}

fn check(args: CheckArgs, settings: Settings) -> Output {
    let mut report = Report::default();
    let mut checker = Checker::new(settings).by(args.user.unwrap_or_default(), args.groups);
    if args.deny_warnings {
        checker = checker.denying_warnings();
    }
    if !args.old.is_empty() {
        let (live, errors) = read_dump(&args.old);
        errors.into_iter().for_each(|error| report.add_error(error));
        checker = checker.against(live, if args.replace { Update::Replace } else { Update::Merge });
    }
    for source in input::read_all(&args.paths) {
        match source {
            Ok(source) => checker.check(&source, &mut report),
            Err(error) => report.add_error(error),
        }
    }
    let text = match args.format {
        CheckFormat::Text => render::text::report(&report),
        CheckFormat::Json => render::json(&report),
        CheckFormat::Junit => render::junit::report(&report),
        CheckFormat::Github => render::github::report(&report),
        CheckFormat::Sarif => render::sarif::report(&report),
    };
    Output::new(text, if report.allowed { Exit::Allowed } else { Exit::Denied }, &report.errors)
}

fn plan(args: &PlanArgs) -> Output {
    let (dump, errors) = read_dump(&args.paths);
    crate::plan::run(args, &dump, errors)
}

pub fn read_dump(paths: &[PathBuf]) -> (Dump, Vec<InputError>) {
    let mut dump = Dump::default();
    let errors = input::read_all(paths)
        .flat_map(|source| source.map_or_else(|error| vec![error], |source| dump.read(&source)))
        .collect();
    (dump, errors)
}
