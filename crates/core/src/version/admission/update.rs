//! The rules on the form of `spec.desiredUpdate`.

use std::borrow::Cow;

use semver::Version;

use super::read::KnownReleases;
use crate::catalogue::finding::Fault;
use crate::json::{Comparison, Json, Keys, Object, Omitted, Type};
use crate::judging::inspection::{Change, Inspection};
use crate::source::registries::scope::has_malformed_digest;
use crate::wording::text::Quoted;

pub(super) const UPDATE: &str = "spec.desiredUpdate";
pub(super) const VERSION: &str = "spec.desiredUpdate.version";
pub(super) const IMAGE: &str = "spec.desiredUpdate.image";
const FORCE: &str = "spec.desiredUpdate.force";

/// An update that the write asks for. A text is `None` if it cannot be read, and empty if unset.
pub(super) struct UpdateRequest<'a> {
    pub version: Option<Cow<'a, str>>,
    pub image: Option<Cow<'a, str>>,
    pub names_nothing: bool,
    pub names_architecture: bool,
    pub force: Json<'a>,
}

impl<'a> UpdateRequest<'a> {
    /// `None` if the write leaves the request as it is, withdraws it, or only turns `force` off.
    pub fn read(write: &Inspection<'a>) -> Option<Self> {
        // Here `{}` is not the same as absent: the operator calls it invalid.
        let change = write.exact_spec_change("desiredUpdate")?;
        let is_withdrawn = change.after.type_of() != Type::Object && change.after.is_zero();
        if is_withdrawn || only_stops_forcing(change) {
            return None;
        }
        let keys = ["version", "image", "architecture", "acceptRisks", "force"];
        let [version, image, architecture, risks, force] = write.read.fields(change.after, keys)?;
        Some(Self {
            names_nothing: [version, image, architecture, risks].into_iter().all(Json::is_zero),
            names_architecture: !architecture.is_zero(),
            version: write.read.text(version),
            image: write.read.text(image),
            force,
        })
    }
}

fn only_stops_forcing(change: Change<'_>) -> bool {
    let (before, after) = (Object::split(change.before), Object::split(change.after));
    let stops = before.get("force").as_bool() == Some(true) && after.get("force").is_zero();
    let (before, after) = (before.without("force"), after.without("force"));
    stops && Comparison::of_objects(&before, &after, Omitted::IsRemoved, Keys::Fields).is_same()
}

pub(super) fn invalid(request: &UpdateRequest<'_>) -> Option<Fault> {
    if request.names_nothing {
        return Some(Fault::new(UPDATE, format!("{UPDATE} names no release")));
    }
    let version = request.version.as_deref().filter(|version| !version.is_empty())?;
    Version::parse(version).is_err().then(|| {
        Fault::new(VERSION, format!("{VERSION} is {}, not a semantic version", Quoted(version)))
    })
}

pub(super) fn mismatch(
    request: &UpdateRequest<'_>,
    known: &KnownReleases<'_, '_>,
) -> Option<Fault> {
    let version = request.version.as_deref().filter(|version| !version.is_empty())?;
    let release = known.with_image(request.image.as_deref()?)?;
    (release.version != version).then(|| {
        let version = Quoted(version);
        let problem =
            format!("{IMAGE} is release {release}, but version is {version}, so no update starts");
        Fault::new(IMAGE, problem)
    })
}

pub(super) fn unlisted(
    request: &UpdateRequest<'_>,
    known: &KnownReleases<'_, '_>,
) -> Option<Fault> {
    match (request.version.as_deref()?, request.image.as_deref()?) {
        (version, "") if Version::parse(version).is_ok() => {
            let mut listed = known.available.iter().chain([&known.current]);
            listed.all(|release| release.version != version).then(|| {
                let why = "is not in status.availableUpdates, so the operator cannot resolve it";
                Fault::new(VERSION, format!("{VERSION} {} {why}", Quoted(version)))
            })
        }
        ("", image) if !image.is_empty() => known.with_image(image).is_none().then(|| {
            let why = "is unknown to the status, so its version cannot be confirmed";
            Fault::new(IMAGE, format!("{IMAGE} {} {why}", Quoted(image)))
        }),
        _ => None,
    }
}

pub(super) fn forced<'a>(write: &Inspection<'a>, request: &UpdateRequest<'a>) -> Option<Fault> {
    write.read.flag(request.force)?.then(|| {
        let problem = format!("{FORCE} is true, so signature and precondition checks are skipped");
        Fault::new(FORCE, problem)
    })
}

pub(super) fn image_tag(request: &UpdateRequest<'_>) -> Option<Fault> {
    let image = request.image.as_deref().filter(|image| !image.is_empty())?;
    let lack = match image.contains('@') {
        true if has_malformed_digest(image) => "a malformed digest",
        true => return None,
        false => "no digest",
    };
    let problem = format!("{IMAGE} {} has {lack}, so it cannot be verified", Quoted(image));
    Some(Fault::new(IMAGE, problem))
}
