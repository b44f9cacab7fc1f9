//! `statusguard check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use statusguard_core::Settings;
use statusguard_offline::{Checker, InputError, PartnerPlace, Prefilter, Report, Update};

use crate::args::{CheckFormat, ReleaseArg};
use crate::commands::{Exit, Output};
use crate::input::{Ignores, Named, Search, read_baseline, with_lookups};
use crate::live::{self, Cluster, LiveArgs};
use crate::render;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("baseline").args(["old", "live"]))]
pub struct CheckArgs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A dump of the live objects, or a checkout of the base branch: judge each manifest as an update of its partner, with lookups (repeatable)
    #[arg(long, value_name = "PATH", conflicts_with = "LiveArgs")]
    pub old: Vec<PathBuf>,
    /// Replace the live object with the manifest, instead of merging the manifest over it
    #[arg(long, requires = "baseline")]
    pub replace: bool,
    #[command(flatten)]
    pub release: ReleaseArg,
    /// The writer's name [default: an ordinary user]
    #[arg(long = "as", value_name = "USER", value_parser = NonEmptyStringValueParser::new())]
    pub user: Option<String>,
    /// A group of the writer (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    pub groups: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Fail on whatever is left unchecked, such as a template of a guarded kind
    #[arg(long)]
    pub strict: bool,
    /// Leave out the paths that match, as in a .gitignore (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Judge an export that has a uid as the write that it will be, not as a stored object
    #[arg(long)]
    pub as_manifest: bool,
    /// Take each named file as if it was found in a folder: for lists of changed files
    #[arg(long)]
    pub as_found: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

pub fn run(args: &CheckArgs, settings: &Settings) -> Result<Output, InputError> {
    let named = if args.as_found { Named::AsFound } else { Named::AsNamed };
    let ignores = Ignores::for_manifests(&args.exclude, named)?;
    let (mut report, mut checker, mut prefilter) =
        (Report::default(), checker(args, settings), Prefilter::new(settings));
    if !args.old.is_empty() {
        let (baseline, errors) = read_baseline(&args.old, &args.exclude, settings)?;
        errors.into_iter().for_each(|error| report.add_error(error));
        checker = checker.since(baseline, update(args));
    }
    if !args.old.is_empty() || args.cluster.live {
        prefilter = with_lookups(prefilter);
    }
    let search = Search::run(&args.paths, named, &ignores, &prefilter);
    if args.cluster.live {
        // Standard input can be read only once, and the manifests say what to fetch.
        let (sources, guides) = (Vec::from_iter(search.sources()), search.guides());
        let mut cluster = Cluster::connect(&args.cluster, settings)?;
        let places = checker.partner_places(sources.iter().flatten(), &guides);
        cluster.read_partners(&places)?;
        note_unseen_partners(&cluster, &places, &checker, &mut report);
        checker = checker.against(cluster.dump, update(args));
        checker.check_all(sources, &guides, &mut report);
        live::explain(&mut report.unjudged, &cluster.unread);
    } else {
        checker.check_all(search.sources(), &search.guides(), &mut report);
    }
    (report.skipped_files, report.ignored.paths) = (search.skipped(), search.ignored);
    search.dangling.into_iter().for_each(|link| checker.leave_unchecked(link, &mut report));
    let text = match args.format {
        CheckFormat::Text => render::text::report(&report),
        CheckFormat::Json => render::json(&report),
        CheckFormat::Junit => render::junit::report(&report),
        CheckFormat::Github => render::github::report(&report),
        CheckFormat::Sarif => render::sarif::report(&report),
    };
    Ok(Output::new(text, if report.allowed { Exit::Allowed } else { Exit::Denied }, &report.errors))
}

fn update(args: &CheckArgs) -> Update {
    if args.replace { Update::Replace } else { Update::Merge }
}

/// Those manifests are judged as new, which must not pass for having been compared.
fn note_unseen_partners(
    cluster: &Cluster,
    places: &BTreeSet<PartnerPlace>,
    checker: &Checker,
    report: &mut Report,
) {
    for unread in &cluster.unread {
        let kind = &unread.listing.kind;
        if places.iter().any(|place| place.kind == *kind) {
            report.not_checked.push(kind.clone());
            let why = format!("shows no {kind} to compare with: {}", unread.why());
            checker.leave_unchecked(InputError::new(live::SOURCE_NAME, why), report);
        }
    }
}

fn checker(args: &CheckArgs, settings: &Settings) -> Checker {
    let user = args.user.clone().unwrap_or_default();
    let mut checker = Checker::new(settings.clone()).by(user, args.groups.clone());
    if let Some(release) = args.release.given {
        checker = checker.on(release);
    }
    if args.deny_warnings {
        checker = checker.denying_warnings();
    }
    if args.strict {
        checker = checker.strict();
    }
    if args.as_manifest {
        checker = checker.taking_exports_as_manifests();
    }
    checker
}
