//! Where a requested update goes from, and to.

use std::fmt;

use semver::Version;

use super::read::KnownReleases;
use super::update::{IMAGE, UpdateRequest, VERSION};
use crate::version::release::ReleaseId;
use crate::wording::text::Quoted;

/// The major and the minor number.
pub(super) type Minor = (u64, u64);

pub(super) fn minor(version: &Version) -> Minor {
    (version.major, version.minor)
}

/// It displays as the start of a sentence about the request.
pub(super) struct RequestedMove<'k> {
    /// The field that gives the target.
    pub path: &'static str,
    pub current: Version,
    pub target: Target<'k>,
}

pub(super) enum Target<'k> {
    Release {
        name: &'k str,
        version: Version,
    },
    /// A tag tells no more: a nightly of the current minor is no downgrade.
    Minor(Minor),
}

impl<'k> RequestedMove<'k> {
    /// `None` if either end is unknown.
    pub fn of(request: &'k UpdateRequest<'_>, known: &'k KnownReleases<'_, '_>) -> Option<Self> {
        let current = Version::parse(&known.current.version).ok()?;
        let (version, image) = (request.version.as_deref(), request.image.as_deref());
        let (path, target) = match image.and_then(|image| known.with_image(image)) {
            Some(release) => {
                let path = if version == Some(&release.version) { VERSION } else { IMAGE };
                (path, Target::named(&release.version)?)
            }
            None if version?.is_empty() => (IMAGE, Target::Minor(minor_in_tag(image?)?)),
            None => (VERSION, Target::named(version?)?),
        };
        Some(Self { path, current, target })
    }

    pub fn is_to_later_minor(&self) -> bool {
        self.target.minor() > minor(&self.current)
    }

    /// Whether the target is certainly not the current release.
    pub fn leaves_current(&self) -> bool {
        match &self.target {
            Target::Release { version, .. } => *version != self.current,
            Target::Minor(target) => *target != minor(&self.current),
        }
    }
}

impl fmt::Display for RequestedMove<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path;
        match self.target {
            Target::Release { name, .. } => write!(f, "{path} asks for {}", Quoted(name)),
            Target::Minor((major, minor)) => {
                write!(f, "{path} asks for {major}.{minor} by its tag")
            }
        }
    }
}

impl<'k> Target<'k> {
    fn named(name: &'k str) -> Option<Self> {
        Some(Self::Release { name, version: Version::parse(name).ok()? })
    }

    pub fn minor(&self) -> Minor {
        match self {
            Self::Release { version, .. } => minor(version),
            Self::Minor(minor) => *minor,
        }
    }

    pub fn may_be(&self, release: &ReleaseId<'_>) -> bool {
        match self {
            Self::Release { name, .. } => release.version == *name,
            Self::Minor(own) => Version::parse(&release.version).is_ok_and(|v| minor(&v) == *own),
        }
    }
}

/// The minor in a tag such as `4.10.3-x86_64`. Beside a digest a tag is ignored, and may be stale.
fn minor_in_tag(image: &str) -> Option<Minor> {
    let name = image.rsplit('/').next().filter(|_| !image.contains('@'))?;
    let mut numbers = name.split_once(':')?.1.split(['.', '-', '_']).map(str::parse);
    let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    let is_dotted = name.contains(&format!(":{major}.{minor}"));
    (is_dotted && matches!(major, 4 | 5)).then_some((major, minor))
}
