//! `statusguard check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use rayon::prelude::*;
use statusguard_core::Settings;
use statusguard_offline::{
    Change, CheckOptions, InputError, Part, PartnerPlace, Purpose, Report, Update,
};

use crate::args::{CheckFormat, ReleaseArg};
use crate::by_cluster::{self, ByCluster};
use crate::commands::{Exit, Output};
use crate::input::{Expected, Ignores, Named, Search};
use crate::live::{self, Cluster, LiveArgs};
use crate::output;
use crate::repository::{Built, RepositoryArgs, Sides};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("baseline").args(["old", "live", "base"]))]
pub struct CheckArgs {
    /// Files, folders, or - for standard input [default with --base: the working folder]
    #[arg(required_unless_present = "base", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A dump of the live objects, or a checkout of the base branch: judge each manifest as an update of its partner, with lookups (repeatable)
    #[arg(long, value_name = "PATH", conflicts_with = "LiveArgs")]
    pub old: Vec<PathBuf>,
    #[command(flatten)]
    pub repository: RepositoryArgs,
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
    let update = if args.replace { Update::Replace } else { Update::Merge };
    let empty = Change::new(Purpose::Check, settings, update).on(args.release.given);
    let options = CheckOptions {
        user: args.user.clone(),
        groups: args.groups.clone(),
        denies_warnings: args.deny_warnings,
        is_strict: args.strict,
        takes_exports_as_manifests: args.as_manifest,
    };
    let (repository, exclude) = (&args.repository, &args.exclude);
    let reports =
        match (Sides { repository, old: &args.old, new: &args.paths, exclude }).build(&empty)? {
            Built::Nothing => ByCluster::of_one(check_files(args, settings, empty, &options)?),
            Built::Clusters(clusters) => {
                let each = clusters.into_par_iter().map(
                    |by_cluster::Cluster { name, report: (change, errors) }| {
                        let mut report = change.check(None, &options);
                        report.add_errors(errors);
                        by_cluster::Cluster { name, report }
                    },
                );
                ByCluster::of_reports(each.collect())
            }
        };
    let report = &reports.whole;
    let text = match args.format {
        CheckFormat::Text => output::clusters::check_text(&reports),
        CheckFormat::Json => output::json(&reports),
        CheckFormat::Junit => output::junit::report(report),
        CheckFormat::Github => output::github::report(report),
        CheckFormat::Sarif => output::sarif::report(report),
    };
    Ok(Output::new(text, if report.allowed { Exit::Allowed } else { Exit::Denied }, &report.errors))
}

/// Checks manifests as they are.
fn check_files(
    args: &CheckArgs,
    settings: &Settings,
    mut change: Change,
    options: &CheckOptions,
) -> Result<Report, InputError> {
    let named = if args.as_found { Named::AsFound } else { Named::AsNamed };
    let ignores = Ignores::for_manifests(&args.exclude, named)?;
    let (prefilter, mut errors) = (change.prefilter(), Vec::new());
    if !args.old.is_empty() {
        let ignores = Ignores::for_baseline(&args.exclude)?;
        let search = Search::run(&args.old, Named::AsNamed, &ignores, &prefilter);
        search.tell_of_dangling_links();
        errors =
            change.read(Part::Old, search.parts(Expected::ManifestsOrDump), &search.usage_files());
        if errors.is_empty() && change.has_blank_base() && !search.has_skipped_content {
            let message = "holds no object; did the command that writes it fail?";
            errors.push(InputError::new("--old", message));
        }
    }
    let search = Search::run(&args.paths, named, &ignores, &prefilter);
    errors.extend(change.read(
        Part::Applied,
        search.parts(Expected::ManifestsOrDump),
        &search.usage_files(),
    ));
    let mut report = if args.cluster.live {
        let (mut cluster, places) =
            (Cluster::connect(&args.cluster, settings)?, change.partner_places());
        cluster.read_partners(&places)?;
        let mut report = change.check(Some(&cluster.dump), options);
        note_unseen_partners(&cluster, &places, args.strict, &mut report);
        report
    } else {
        change.check(None, options)
    };
    report.add_errors(errors);
    (report.skipped_files, report.ignored.paths) = (search.skipped(), search.ignored);
    for link in search.dangling {
        if args.strict { report.add_error(link) } else { report.add_unjudged(link.into()) }
    }
    Ok(report)
}

/// Those manifests are judged as new, which must not pass for having been compared.
fn note_unseen_partners(
    cluster: &Cluster,
    places: &BTreeSet<PartnerPlace>,
    is_strict: bool,
    report: &mut Report,
) {
    for unread in cluster.dump.unread() {
        let kind = &unread.kind;
        if places.iter().any(|place| place.kind == *kind) {
            let why = format!("shows no {kind} to compare with: {}", unread.reason);
            let why = InputError::new(live::SOURCE_NAME, why);
            if !report.not_checked.contains(kind) {
                report.not_checked.push(kind.clone());
            }
            if is_strict { report.add_error(why) } else { report.add_unjudged(why.into()) }
        }
    }
}
