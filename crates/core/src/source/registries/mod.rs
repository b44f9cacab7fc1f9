//! The Image config and the three kinds of mirror set, which together make one config.

mod conflict;
mod image;
mod invalid;
mod mirror_set;
pub mod scope;

pub use conflict::{Conflict, conflicts};
pub use image::{IMAGE_NAME, RegistrySources};
pub use invalid::Harm;
pub use invalid::Soundness;
use mirror_set::MirrorKind;
pub(crate) use mirror_set::mirrored_sources;
pub use mirror_set::{MirrorEntry, MirrorSet, Pull, SourcePolicy};

use crate::Rule;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;

pub(crate) fn inspect_mirror_set(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(kind) = write.kind.guarded.and_then(MirrorKind::of) else { return };
    let Some(change) = write.spec_change(kind.field()).filter(|_| write.keeps_spec()) else {
        return;
    };
    let [before, after] =
        [change.before, change.after].map(|list| MirrorSet::new(kind, write.name(), list));
    checks.run(Rule::RegistryConfigInvalid, || {
        invalid::registry_config_invalid(write, &|| before.harms(), &after.harms())
    });
    checks.run(Rule::RegistryMirrorConflict, || {
        conflict::registry_mirror_conflict(write, &before, &after)
    });
}

pub(crate) fn inspect_image(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    // A fragment may have no name.
    let is_read = matches!(&*write.name(), IMAGE_NAME | "") && write.keeps_spec();
    let Some(change) = write.spec_change("registrySources").filter(|_| is_read) else { return };
    let [before, after] = [change.before, change.after].map(RegistrySources::new);
    checks.run(Rule::RegistryConfigInvalid, || {
        let repository = || image::repository(write);
        let old = || before.harms(&repository);
        invalid::registry_config_invalid(write, &old, &after.harms(&repository))
    });
    checks.run(Rule::RegistryReleaseBlocked, || {
        image::registry_release_blocked(write, &before, &after)
    });
}
