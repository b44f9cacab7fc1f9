//! `check` and `review`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use statusguard::Settings;
use statusguard::lookup::Query;
use statusguard_offline::{Baseline, Checker, InputError, PartnerPlace, Report, Sieve, Update};

use crate::args::{CheckArgs, CheckFormat, Format, ReviewArgs};
use crate::commands::{Exit, Output};
use crate::input::{self, Ignores, Named, Search};
use crate::live::{self, Cluster};
use crate::render;

pub fn check(args: &CheckArgs, settings: &Settings) -> Result<Output, InputError> {
    let named = if args.as_found { Named::AsFound } else { Named::AsNamed };
    let ignores = Ignores::for_manifests(&args.exclude, named)?;
    let (mut report, mut checker, mut sieve) =
        (Report::default(), checker(args, settings), Sieve::new(settings));
    if !args.old.is_empty() {
        let (baseline, errors) = read_baseline(&args.old, &args.exclude, settings)?;
        errors.into_iter().for_each(|error| report.add_error(error));
        checker = checker.since(baseline, update(args));
    }
    if !args.old.is_empty() || args.cluster.live {
        sieve = with_lookups(sieve);
    }
    let search = Search::run(&args.paths, named, &ignores, &sieve);
    if args.cluster.live {
        // Standard input can be read only once, and the manifests say what to fetch.
        let (sources, guides) = (Vec::from_iter(search.sources()), search.guides());
        let mut cluster = Cluster::connect(&args.cluster, settings)?;
        let places = checker.partner_places(sources.iter().flatten(), &guides);
        cluster.read_partners(&places)?;
        note_unseen_partners(&cluster, &places, &checker, &mut report);
        checker = checker.against(cluster.dump, update(args));
        checker.check_all(sources, &guides, &mut report);
    } else {
        checker.check_all(search.sources(), &search.guides(), &mut report);
    }
    (report.skipped_files, report.ignored.paths) = (search.skipped, search.ignored);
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

pub fn review(args: &ReviewArgs, settings: &Settings) -> Result<Output, InputError> {
    let request = input::read(&args.file)?;
    let exit = |allowed| if allowed { Exit::Allowed } else { Exit::Denied };
    if args.old.is_empty() {
        let verdict = statusguard_offline::review(&request, settings)?;
        let text = match args.format {
            Format::Text => render::text::verdict(&verdict, &[]),
            Format::Json => render::json(&verdict),
        };
        return Ok(Output::new(text, exit(verdict.allowed), &[]));
    }
    let (baseline, errors) = read_baseline(&args.old, &[], settings)?;
    if !errors.is_empty() {
        return Ok(Output::new(String::new(), Exit::BadInput, &errors));
    }
    let reviewed = statusguard_offline::review_against(&request, settings, baseline.dump())?;
    let text = match args.format {
        Format::Text => render::text::verdict(&reviewed.verdict, &reviewed.not_checked),
        Format::Json => render::json(&reviewed),
    };
    Ok(Output::new(text, exit(reviewed.verdict.allowed), &[]))
}

/// CRDs are large and many, and the sieve has them already if `otherKinds` needs them.
fn with_lookups(sieve: Sieve) -> Sieve {
    let kinds = Query::KINDS.iter().map(|query| query.kind);
    sieve.and_kinds(kinds.filter(|kind| *kind != "CustomResourceDefinition"))
}

fn read_baseline(
    paths: &[PathBuf],
    excluded: &[String],
    settings: &Settings,
) -> Result<(Baseline, Vec<InputError>), InputError> {
    let sieve = with_lookups(Sieve::new(settings));
    let search = Search::run(paths, Named::AsNamed, &Ignores::for_baseline(excluded)?, &sieve);
    let (baseline, mut errors) = Baseline::read(search.sources(), settings);
    if errors.is_empty() && baseline.is_blank() && !search.has_skipped_content {
        let message = "holds no object; did the command that writes it fail?";
        errors.push(InputError::new("--old", message));
    }
    Ok((baseline, errors))
}
