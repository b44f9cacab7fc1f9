//! The rules on the Image config and on mirror sets.

use proptest::prelude::*;
use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_core::source::registries::scope;
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::fixtures::{release, version, visit};
use statusguard_testkit::registries::{
    RELEASE, closed_entry, digest_set, entry, image_config, legacy_set, tag_set,
};
use statusguard_testkit::{Write, merged};

use crate::cluster::FakeCluster;
use crate::{assert_finds, verdict};

const INVALID: &str = "registry-config-invalid";
const CONFLICT: &str = "registry-mirror-conflict";
const LEFT_OUT: &str = "registry-release-blocked";
const BLOCKED: &str = "~registry-release-blocked";
const SOURCE: &str = "apps.example/team";
const MIRROR: &str = "mirror.example/team";

fn open() -> Value {
    entry(SOURCE, &[MIRROR])
}

fn closed() -> Value {
    closed_entry(SOURCE, &[MIRROR])
}

fn cluster_at(name: &str) -> FakeCluster {
    let status = json!({"desired": release(name), "history": [visit(name, "Completed")]});
    FakeCluster::of([merged(version(), json!({"status": status}))])
}

fn set_sources(sources: Value) -> Write {
    Write::put(image_config(json!({})), image_config(sources))
}

#[rstest]
#[case("localhost", "")]
#[case("Mirror.Example:5000/a/b", "")]
#[case("10.0.0.1:5000", "")]
#[case("m.example/a.b/c_d/e__f/g---h/0", "")]
#[case("", INVALID)]
#[case("https://m.example", INVALID)]
#[case("m.example/", INVALID)]
#[case("m.example//a", INVALID)]
#[case("m.example/Team", INVALID)]
#[case("m.example/a:latest", INVALID)]
#[case("m.example/a@sha256:00", INVALID)]
#[case("m.example/a___b", INVALID)]
#[case("m.example/a._b", INVALID)]
#[case("m.example/a-", INVALID)]
#[case("m.example:", INVALID)]
#[case("m_x.example", INVALID)]
#[case("m-.example", INVALID)]
#[case("m..example", INVALID)]
#[case("m.example/*", INVALID)]
#[case("m.example ", INVALID)]
#[case("m.exämple", INVALID)]
fn the_form_of_a_source_and_of_a_mirror(#[case] text: &str, #[case] rules: &str) {
    assert_finds(Write::create(digest_set("a", [entry(text, &[MIRROR])])), rules);
    assert_finds(Write::create(tag_set("a", [entry(SOURCE, &[MIRROR, text])])), rules);
}

#[rstest]
#[case::no_list(json!("a"), INVALID)]
#[case::no_entry(json!([7]), INVALID)]
#[case::no_source(json!([{"mirrors": [MIRROR]}]), INVALID)]
#[case::one_mirror_as_text(json!([{"source": SOURCE, "mirrors": MIRROR}]), INVALID)]
#[case::mirror_as_number(json!([{"source": SOURCE, "mirrors": [1]}]), INVALID)]
#[case::unknown_policy(json!([{"source": SOURCE, "mirrorSourcePolicy": "Never"}]), INVALID)]
#[case::wildcard_mirror(json!([entry(SOURCE, &["*.example"])]), INVALID)]
#[case::own_closed_mirror(json!([closed_entry(SOURCE, &[MIRROR, SOURCE])]), INVALID)]
#[case::own_open_mirror(json!([entry(SOURCE, &[SOURCE, MIRROR])]), "")]
#[case::no_mirrors(json!([{"source": SOURCE}]), "")]
#[case::nothing(json!(null), "")]
fn the_shape_of_a_mirror_set(#[case] entries: Value, #[case] rules: &str) {
    assert_finds(Write::create(digest_set("a", entries)), rules);
}

#[rstest]
#[case::tag(legacy_set("a", [entry(SOURCE, &["m.example/a:1"])]), ["", INVALID, ""])]
#[case::wildcard_source(digest_set("a", [entry("*.apps.example", &[MIRROR])]), [INVALID, "", ""])]
#[case::scheme(legacy_set("a", [entry(SOURCE, &["https://m.example"])]), [INVALID; 3])]
#[case::star(legacy_set("a", [entry("apps.example/*", &[MIRROR])]), [INVALID; 3])]
#[case::pruned_policy(legacy_set("a", [closed_entry(SOURCE, &[SOURCE])]), [""; 3])]
fn on_4_15_on_4_16_and_on_an_unknown_release(#[case] set: Value, #[case] rules: [&str; 3]) {
    let write = Write::create(set);
    cluster_at("4.15.9").assert_finds(write.clone(), rules[0]);
    cluster_at("4.16.0").assert_finds(write.clone(), rules[1]);
    assert_finds(write, rules[2]);
}

#[rstest]
#[case(json!({"insecureRegistries": ["*.lab.example", "lab.example:5000/a", "Lab.example/"]}), "")]
#[case(json!({"insecureRegistries": ["*lab.example"]}), INVALID)]
#[case(json!({"insecureRegistries": ["http://lab.example"]}), INVALID)]
#[case(json!({"blockedRegistries": ["*.lab.example:5000"]}), INVALID)]
#[case(json!({"blockedRegistries": "lab.example"}), INVALID)]
#[case(json!({"allowedRegistries": ["lab.example/*"]}), INVALID)]
#[case(json!({"allowedRegistries": [""]}), INVALID)]
#[case(json!({"allowedRegistries": ["https://lab.example"]}), "")]
#[case(json!({"containerRuntimeSearchRegistries": ["lab.example:5000", "b.example/"]}), "")]
#[case(json!({"containerRuntimeSearchRegistries": ["lab.example/team"]}), INVALID)]
#[case(json!({"allowedRegistries": ["a.example"], "blockedRegistries": ["b.example"]}), INVALID)]
#[case(json!({"allowedRegistries": ["a.example"], "blockedRegistries": []}), "")]
#[case(json!({"allowedRegistries": [RELEASE], "blockedRegistries": ["b.example"]}), "")]
#[case(json!([]), INVALID)]
fn the_lists_of_the_image(#[case] sources: Value, #[case] rules: &str) {
    assert_finds(Write::create(image_config(sources)), rules);
}

#[test]
fn beside_blocked_registries_only_the_release_may_be_allowed() {
    let beside = |allowed| {
        set_sources(json!({"allowedRegistries": [allowed], "blockedRegistries": ["b.example"]}))
    };
    cluster_at("4.18.5").assert_finds(beside(RELEASE), "");
    cluster_at("4.18.5").assert_finds(beside(SOURCE), &format!("{INVALID} {LEFT_OUT}"));
}

#[rstest]
#[case::another_name(json!({"metadata": {"name": "other"}}))]
#[case::another_group(json!({"apiVersion": "image.openshift.io/v1"}))]
fn another_image_is_not_ours(#[case] patch: Value) {
    let image = image_config(json!({"blockedRegistries": ["*"]}));
    assert_finds(Write::create(merged(image, patch)), "");
}

#[test]
fn a_message_names_the_field_the_harm_and_the_value_to_write() {
    let set = legacy_set("a", [open(), entry(SOURCE, &["https://Mirror.example/team/"])]);
    let [finding] = &verdict(&Write::create(set)).findings[..] else { panic!("one finding") };
    assert_eq!(
        finding.message,
        "spec.repositoryDigestMirrors[1].mirrors[0] is \"https://Mirror.example/team/\", which is \
         no registry or repository, so no registry setting would reach a node. \
         Write \"mirror.example/team\"."
    );
}

#[test]
fn an_old_flaw_blocks_no_edit_repair_or_deletion() {
    let [bad, worse] = ["a.example/*", "b.example/*"].map(|source| entry(source, &[MIRROR]));
    let stored = legacy_set("a", [bad.clone(), worse.clone()]);
    let edit = |entries: Value| Write::put(stored.clone(), legacy_set("a", entries));
    assert_finds(edit(json!([open(), bad, worse])), "");
    assert_finds(edit(json!([worse])), "");
    assert_finds(Write::delete(stored.clone()), "");
    assert_finds(edit(json!([bad, entry("c.example/*", &[MIRROR])])), INVALID);
    assert_finds(Write::audit(stored), INVALID);
}

#[rstest]
#[case::across_kinds(tag_set("a", [closed()]), digest_set("a", [open()]), CONFLICT)]
#[case::same_kind(digest_set("a", [open()]), digest_set("b", [closed()]), CONFLICT)]
#[case::with_a_legacy_set(digest_set("a", [closed()]), legacy_set("b", [open()]), CONFLICT)]
#[case::by_a_legacy_set(legacy_set("a", [closed()]), digest_set("b", [closed()]), CONFLICT)]
#[case::within_one_set(digest_set("a", [open(), closed()]), version(), CONFLICT)]
#[case::with_no_mirrors(digest_set("a", [closed()]), tag_set("b", [entry(SOURCE, &[])]), CONFLICT)]
#[case::agreeing(tag_set("a", [closed()]), digest_set("a", [closed()]), "")]
#[case::nested_source(tag_set("a", [closed()]), digest_set("a", [entry("apps.example", &[MIRROR])]), "")]
#[case::its_own_listed_copy(digest_set("a", [closed()]), digest_set("a", [open()]), "")]
fn one_source_has_one_policy(#[case] written: Value, #[case] other: Value, #[case] rules: &str) {
    FakeCluster::of([other]).assert_finds(Write::create(written), rules);
}

#[test]
fn an_old_conflict_blocks_no_edit_and_no_step_of_its_repair() {
    let stored = digest_set("a", [closed()]);
    let cluster =
        FakeCluster::of([stored.clone(), tag_set("b", [closed()]), tag_set("c", [open()])]);
    let edit = |entries: Value| Write::put(stored.clone(), digest_set("a", entries));
    cluster.assert_finds(edit(json!([entry("tools.example", &[MIRROR]), closed()])), "");
    cluster.assert_finds(edit(json!([open()])), "");
    cluster.assert_finds(Write::create(digest_set("d", [entry("tools.example", &[MIRROR])])), "");
    cluster.assert_finds(Write::delete(stored), "");
}

#[test]
fn a_sync_may_switch_a_source_in_one_set_after_another_but_adds_no_conflict() {
    let stored = digest_set("a", [open()]);
    let cluster = FakeCluster::of([stored.clone(), tag_set("b", [open()])]);
    let (sync, switch) = ("system:serviceaccount:argocd:sync", digest_set("a", [closed()]));
    cluster.assert_finds(Write::put(stored.clone(), switch.clone()), CONFLICT);
    cluster.assert_finds(Write::put(stored.clone(), switch).by(sync), &format!("~{CONFLICT}"));
    cluster.assert_finds(Write::create(digest_set("c", [closed()])).by(sync), CONFLICT);
    cluster
        .assert_finds(Write::put(stored, digest_set("a", [open(), closed()])).by(sync), CONFLICT);
}

#[test]
fn a_conflict_needs_the_other_set_as_the_api_server_has_it_now() {
    let (write, rival) = (Write::create(tag_set("a", [closed()])), digest_set("b", [open()]));
    for now in [vec![], vec![digest_set("b", [closed()])]] {
        let cluster = FakeCluster { cache: Some(vec![rival.clone()]), ..FakeCluster::of(now) };
        cluster.assert_finds(write.clone(), "");
    }
    let outage = Some(("ImageDigestMirrorSet", Outage::Failed));
    FakeCluster { outage, ..FakeCluster::of([rival]) }.assert_finds(write, "~unreadable");
}

#[rstest]
#[case::left_out(json!({"allowedRegistries": ["apps.example"]}), vec![], LEFT_OUT)]
#[case::only_a_prefix(json!({"allowedRegistries": ["registry.example/rel"]}), vec![], LEFT_OUT)]
#[case::by_host(json!({"allowedRegistries": ["registry.example"]}), vec![], "")]
#[case::by_wildcard(json!({"allowedRegistries": ["*.example"]}), vec![], "")]
#[case::only_its_mirror_allowed(json!({"allowedRegistries": [MIRROR]}), vec![digest_set("a", [entry(RELEASE, &[MIRROR])])], LEFT_OUT)]
#[case::mirrored_by_its_host(json!({"blockedRegistries": [RELEASE]}), vec![legacy_set("a", [entry("registry.example", &["m.example/r"])])], "")]
#[case::mirror_of_its_host_blocked(json!({"blockedRegistries": [RELEASE, "m.example/r/release"]}), vec![legacy_set("a", [entry("registry.example", &["m.example/r"])])], BLOCKED)]
#[case::mirror_by_tag(json!({"blockedRegistries": [RELEASE]}), vec![tag_set("a", [entry(RELEASE, &[MIRROR])])], BLOCKED)]
#[case::narrower_source_wins(json!({"blockedRegistries": [RELEASE, MIRROR]}), vec![digest_set("a", [entry(RELEASE, &[MIRROR]), entry("registry.example", &["m.example"])])], BLOCKED)]
#[case::blocked(json!({"blockedRegistries": ["a.example", "registry.example"]}), vec![], BLOCKED)]
#[case::blocked_and_mirrored(json!({"blockedRegistries": [RELEASE]}), vec![digest_set("a", [entry(RELEASE, &[MIRROR])])], "")]
#[case::mirror_blocked_too(json!({"blockedRegistries": ["*.example"]}), vec![digest_set("a", [entry(RELEASE, &[MIRROR])])], BLOCKED)]
#[case::another_blocked(json!({"blockedRegistries": ["apps.example"]}), vec![], "")]
fn nodes_must_reach_the_release(
    #[case] sources: Value,
    #[case] sets: Vec<Value>,
    #[case] rules: &str,
) {
    FakeCluster::of([sets, vec![version()]].concat()).assert_finds(set_sources(sources), rules);
}

#[test]
fn a_shut_out_release_is_told_once_and_only_on_evidence() {
    let allowing = |registries: &[&str]| image_config(json!({"allowedRegistries": registries}));
    let another = Write::put(allowing(&["a.example"]), allowing(&["a.example", "b.example"]));
    FakeCluster::of([version()]).assert_finds(another, "");
    for kind in ["ClusterVersion", "ImageDigestMirrorSet", "ImageContentSourcePolicy"] {
        let outage = Some((kind, Outage::NotCollected));
        FakeCluster { outage, ..FakeCluster::of([version()]) }
            .assert_finds(set_sources(json!({"blockedRegistries": [RELEASE]})), "");
    }
}

#[rstest]
#[case::label(Write::patch(digest_set("a", [open()]), json!({"metadata": {"labels": {"a": "b"}}})))]
#[case::deletion(Write::delete(digest_set("a", [open()])))]
#[case::audit(Write::audit(digest_set("a", [open()])))]
#[case::insecure(set_sources(json!({"insecureRegistries": ["lab.example"]})))]
#[case::trusted_ca(Write::patch(image_config(json!({"allowedRegistries": ["a.example"]})), json!({"spec": {"additionalTrustedCA": {"name": "a"}}})))]
fn makes_no_lookup(#[case] write: Write) {
    let cluster = FakeCluster::of([version()]);
    cluster.assert_finds(write, "");
    assert_eq!(cluster.calls.take(), [""; 0]);
}

#[test]
fn the_scopes_that_cover_one_are_those_that_are_listed_for_it() {
    let any_scope = r"\*(\.[ab]){1,2}|[ab](\.[ab]){0,2}(:1)?(/[ab]){0,2}";
    proptest!(seeded(2000), |(outer in any_scope, inner in any_scope)| {
        prop_assert_eq!(scope::covers(&outer, &inner), scope::covering(&inner).any(|it| it == outer));
    });
}

#[rstest]
fn no_message_shows_a_password(
    #[values(
        "https://u:SECRET@m.example/a",
        "u:SECRET@m.example",
        "SECRET@m.example/a",
        "SECRET@m.example",
        "https://m.example/a?token=SECRET"
    )]
    address: &str,
) {
    let sources = json!({"blockedRegistries": [format!("*{address}")]});
    for object in [digest_set("a", [entry(SOURCE, &[address])]), image_config(sources)] {
        let verdict = crate::verdict(&Write::create(object));
        let told = format!("{verdict:?}").to_lowercase();
        assert!(!verdict.allowed && !told.contains("secret"), "{told}");
    }
}
