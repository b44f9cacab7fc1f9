//! One report, by cluster.

use serde_json::json;
use statusguard_testkit::needs;

use super::{Checkout, GATE, config};
use crate::repository::{bad_pool, pool_with};

/// East reboots, north cannot be told, south is denied, and west is left alone.
fn fleet() -> Checkout {
    let mut files = vec![("base/kustomization.yaml".to_owned(), "resources: [mc.yaml]".to_owned())];
    files.extend([
        ("base/mc.yaml".into(), config("a")),
        ("south/pool.yaml".into(), pool_with("paused: false")),
    ]);
    for cluster in ["east", "north", "west"] {
        files.push((format!("{cluster}/kustomization.yaml"), "resources: [../base]".into()));
    }
    files.push((
        "south/kustomization.yaml".into(),
        "{resources: [pool.yaml], commonAnnotations: {a: b}}".into(),
    ));
    let edits = [
        ("east/kustomization.yaml", "{resources: [../base, mc.yaml]}"),
        ("east/mc.yaml", &*config("b").replace("50-", "51-")),
        ("north/kustomization.yaml", "resources: [../base, 'https://git.example.invalid/a/b']"),
        ("south/pool.yaml", &bad_pool()),
        ("west/kustomization.yaml", "{resources: [../base], namespace: a}"),
    ];
    Checkout::changing(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))), &edits)
        .with_renderers()
}

#[needs("kustomize", "helm")]
#[test]
fn the_worst_answer_leads() {
    let checkout = fleet();
    insta::assert_snapshot!("text", checkout.run(GATE).stdout);
    insta::assert_snapshot!("markdown", checkout.run(&format!("{GATE} --format markdown")).stdout);
    insta::assert_snapshot!("check", checkout.run("check --base HEAD~1").stdout);
    let first_line = |args: &str| {
        let ran = checkout.run(&format!("{GATE} --format markdown {args}"));
        (ran.code, ran.stdout.lines().next().unwrap().to_owned())
    };
    assert_eq!(first_line("--exclude south"), (1, "**This change reboots nodes in east.**".into()));
    assert_eq!(
        first_line("--apply north"),
        (2, "**Cannot tell whether this change reboots a node in north.**".into())
    );
}

#[needs("kustomize", "helm")]
#[test]
fn the_documented_fields_give_the_whole_answer() {
    let checkout = fleet();
    let plan = checkout.run(&format!("{GATE} --format json")).json();
    let clusters = plan["clusters"].as_array().unwrap().iter();
    let each = Vec::from_iter(clusters.map(|it| json!([it["name"], it["change"]["reboots"]])));
    assert_eq!(each, [json!(["south", false]), json!(["east", true]), json!(["north", null])]);
    assert_eq!(plan["change"]["reboots"], true);
    assert_eq!(plan["findings"][0]["rule"], "pool-max-unavailable-invalid");

    let report = checkout.run("check --base HEAD~1 --exclude north --format json").json();
    let denied =
        report["objects"].as_array().unwrap().iter().find(|it| it["allowed"] == false).unwrap();
    assert_eq!(
        (&report["allowed"], &denied["file"], &denied["findings"][0]["line"]),
        (&json!(false), &json!("south/pool.yaml"), &json!(10))
    );
}
