use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::Write;
use statusguard_testkit::registries::{closed_entry, digest_set, entry, image_config, tag_set};

use super::{Walk, Way};

pub const WAYS: &[Way] = &[
    (Rule::RegistryConfigInvalid, invalid),
    (Rule::RegistryMirrorConflict, conflict),
    (Rule::RegistryReleaseBlocked, release_blocked),
];

const SOURCE: &str = "apps.example/team";
const MIRROR: &str = "mirror.example/team";

fn by_digest(entries: &[Value]) -> Value {
    json!({"spec": {"imageDigestMirrors": entries}})
}

fn invalid(walk: Walk) -> Walk {
    let [first, second] = [SOURCE, "tools.example"].map(|own| closed_entry(own, &[own]));
    let broken = Write::create(digest_set("apps", [first, second.clone()]));
    walk.forces(|_| broken.clone())
        .passes(|walk| walk.patch("apps", by_digest(&[entry(SOURCE, &[MIRROR]), second])))
        .passes(|walk| walk.delete("apps"))
}

fn conflict(walk: Walk) -> Walk {
    let (open, closed) = (entry(SOURCE, &[MIRROR]), closed_entry(SOURCE, &[MIRROR]));
    walk.passes(|_| Write::create(digest_set("first", [open.clone()])))
        .passes(|_| Write::create(digest_set("second", [open])))
        .forces(|_| Write::create(tag_set("tags", [closed.clone()])))
        .passes(|walk| walk.patch("first", by_digest(&[closed])))
        .passes(|walk| walk.delete("second"))
}

fn release_blocked(walk: Walk) -> Walk {
    let allowing = |scopes: &[&str]| image_config(json!({"allowedRegistries": scopes}));
    walk.forces(|_| Write::create(allowing(&[SOURCE])))
        .passes(|walk| walk.patch("cluster", allowing(&[SOURCE, MIRROR])))
        .passes(|walk| walk.patch("cluster", allowing(&[SOURCE, "registry.example"])))
}
