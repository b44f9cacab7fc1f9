//! The `update-` rules, on `spec.desiredUpdate`.

use semver::Version;

use super::read::KnownReleases;
use crate::Rule;
use crate::condition::ConditionViews;
use crate::inspection::Inspection;
use crate::text::Quoted;
use crate::version::release::newest_completed;

const UPDATE: &str = "spec.desiredUpdate";
const VERSION: &str = "spec.desiredUpdate.version";
const IMAGE: &str = "spec.desiredUpdate.image";
const FORCE: &str = "spec.desiredUpdate.force";

pub(super) fn inspect(write: &mut Inspection<'_>) -> Option<()> {
    let (_, update) = write.spec_change("desiredUpdate").filter(|(_, sent)| !sent.is_zero())?;
    let keys = ["version", "image", "architecture", "acceptRisks", "force"];
    let [version, image, architecture, risks, force] = write.fields(update, keys)?;
    if [version, image, architecture, risks].iter().all(|field| field.is_zero()) {
        write.report(Rule::UpdateInvalid, UPDATE, format!("{UPDATE} names no release"));
    }
    let (version, image) = (write.text(version), write.text(image));
    if let Some(version) = version.as_deref().filter(|v| !v.is_empty() && parse(v).is_none()) {
        let problem = format!("{VERSION} is {}, not a semantic version", Quoted(version));
        write.report(Rule::UpdateInvalid, VERSION, problem);
    }
    against_status(write, version.as_deref(), image.as_deref());
    if write.flag(force) == Some(true) {
        let problem = format!("{FORCE} is true, so signature and precondition checks are skipped");
        write.report(Rule::UpdateForced, FORCE, problem);
    }
    let image = image.filter(|image| !image.is_empty() && !has_digest(image))?;
    let problem = format!("{IMAGE} {} has no digest, so it cannot be verified", Quoted(&image));
    write.report(Rule::UpdateImageTag, IMAGE, problem);
    Some(())
}

fn parse(version: &str) -> Option<Version> {
    Version::parse(version).ok()
}

fn has_digest(image: &str) -> bool {
    let digest = image.split_once('@').and_then(|(_, digest)| digest.split_once(':'));
    digest.is_some_and(|(algorithm, hash)| !algorithm.is_empty() && !hash.is_empty())
}

/// `version` and `image` are `None` when they cannot be read, and empty when they are not set.
fn against_status(write: &mut Inspection<'_>, version: Option<&str>, image: Option<&str>) {
    let status = &write.live().status;
    if status.is_zero() {
        return;
    }
    let mut known = KnownReleases::read(write, status);
    let by_image = image.filter(|i| !i.is_empty()).and_then(|i| known.with_image(write, i));
    if let Some(release) = by_image {
        if let Some(version) = version.filter(|v| !v.is_empty() && *v != release.version) {
            let version = Quoted(version);
            let problem = format!(
                "{IMAGE} is release {release}, but version is {version}, so no update starts"
            );
            write.report(Rule::UpdateMismatch, IMAGE, problem);
        }
        let path = if version == Some(&release.version) { VERSION } else { IMAGE };
        direction(write, &mut known, path, &release.version);
    } else {
        unlisted(write, &known, version, image);
        direction(write, &mut known, VERSION, version.unwrap_or_default());
    }
}

fn unlisted(
    write: &mut Inspection<'_>,
    known: &KnownReleases<'_>,
    version: Option<&str>,
    image: Option<&str>,
) {
    match (version, image) {
        (Some(version), Some("")) if parse(version).is_some() => {
            let mut listed = known.available.iter().chain([&known.current]);
            if !listed.any(|release| release.version == version) {
                let version = Quoted(version);
                let problem = format!(
                    "{VERSION} {version} is not in status.availableUpdates, so the operator cannot resolve it"
                );
                write.report(Rule::UpdateUnlisted, VERSION, problem);
            }
        }
        (Some(""), Some(image)) if !image.is_empty() => {
            let image = Quoted(image);
            let problem =
                format!("{IMAGE} {image} is unknown to the status, so its version was not checked");
            write.report(Rule::UpdateUnlisted, IMAGE, problem);
        }
        _ => {}
    }
}

/// The rules that compare the target with the current version.
fn direction<'a>(
    write: &mut Inspection<'a>,
    known: &mut KnownReleases<'a>,
    path: &str,
    target_name: &str,
) -> Option<()> {
    let (current, target) = (parse(&known.current.version)?, parse(target_name)?);
    let asks = format!("{path} asks for {}", Quoted(target_name));
    let steps = [
        (Rule::UpdateDowngrade, downgrade(known, &current, &target)),
        (Rule::UpdateSkipsMinor, skipped_minor(known, &current, &target)),
    ];
    for (rule, why) in steps {
        if let Some(why) = why
            && known.offered(write, &|offer| offer.version == target_name).is_none()
        {
            write.report(rule, path, format!("{asks}, {why}"));
        }
    }
    if minor(&target) > minor(&current) {
        let reason = ConditionViews::of(write, write.live()).find("Upgradeable", "False")?.reason();
        let problem =
            format!("{asks}, a later minor, while Upgradeable=False: {}", Quoted(&reason));
        write.report(Rule::UpdateBlocked, path, problem);
    }
    Some(())
}

fn downgrade(known: &KnownReleases<'_>, current: &Version, target: &Version) -> Option<String> {
    let is_rollback = || {
        let previous = known.previous().and_then(|release| parse(&release.version));
        minor(target) == minor(current) && previous.as_ref() == Some(target)
    };
    (target.cmp_precedence(current).is_lt() && !is_rollback())
        .then(|| format!("a downgrade from {}", known.current))
}

fn skipped_minor(known: &KnownReleases<'_>, current: &Version, target: &Version) -> Option<String> {
    let completed = newest_completed(&known.history)
        .and_then(|release| Some((release, parse(&release.version)?)))
        .filter(|(_, completed)| minor(completed) < minor(current));
    let (which, release, base) = match &completed {
        Some((release, completed)) => ("last completed", *release, completed),
        None => ("current", &known.current, current),
    };
    skips_a_minor(base, target).then(|| format!("over one minor ahead of the {which} {release}"))
}

fn minor(version: &Version) -> (u64, u64) {
    (version.major, version.minor)
}

fn skips_a_minor(from: &Version, to: &Version) -> bool {
    let is_step_to_five = matches!((minor(from), minor(to)), ((4, 22..), (5, 0)));
    !is_step_to_five && minor(to) > (from.major, from.minor.saturating_add(1))
}
