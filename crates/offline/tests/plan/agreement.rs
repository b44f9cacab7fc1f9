//! `check` and `plan` report the same findings on any change.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};
use statusguard_offline::{Change, CheckOptions, Part, Purpose, Source, Update};
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::registries::{closed_entry, digest_set, entry, image_config, tag_set};
use statusguard_testkit::scenes;
use statusguard_testkit::sources::{kubelet_config, runtime_config};

use crate::cluster::{files, patch};
use crate::dump;

/// For each object, the forms that its manifest may have, sound and harmful.
fn forms() -> Vec<Vec<Value>> {
    let disk = ignition(json!({"storage": {"disks": [{"device": "/dev/sdc"}]}}));
    let configs = |name, role| {
        let specs = [
            files(&["/etc/a"]),
            files(&["a"]),
            disk.clone(),
            json!({"kernelType": "realtime"}),
            json!({"extensions": ["kernel-devel"]}),
        ];
        Vec::from(specs.map(|spec| config(name, role, spec)))
    };
    let kubelets = |name, pool| {
        let settings = [
            json!({"maxPods": 300}),
            json!({"podPidsLimit": 4096}),
            json!({"imageGCHighThresholdPercent": 75}),
            json!({"maxPods": "many"}),
        ];
        Vec::from(settings.map(|settings| kubelet_config(name, pool, settings)))
    };
    let entries =
        || [entry("apps.example", &["a.example"]), closed_entry("apps.example", &["a.example"])];
    let infra = [
        json!({"maxUnavailable": 0}),
        json!({"paused": true}),
        json!({"nodeSelector": {"matchLabels": {"kubernetes.io/os": "linux"}}}),
    ];
    let roles = ["gpu", "infra"].map(|role| json!({format!("node-role.kubernetes.io/{role}"): ""}));
    vec![
        configs("60-a", "worker"),
        configs("50-infra-tuning", "infra"),
        configs("60-typo", "wroker"),
        kubelets("a", "worker"),
        kubelets("b", "worker"),
        Vec::from(
            [2048, 10].map(|limit| runtime_config("a", "worker", json!({"pidsLimit": limit}))),
        ),
        Vec::from(entries().map(|entry| digest_set("a", [entry]))),
        Vec::from(entries().map(|entry| tag_set("a", [entry]))),
        vec![image_config(json!({})), image_config(json!({"allowedRegistries": ["apps.example"]}))],
        Vec::from(infra.map(|spec| patch("MachineConfigPool", "infra", json!({"spec": spec})))),
        Vec::from(
            roles.map(|labels| patch("Node", "infra-1", json!({"metadata": {"labels": labels}}))),
        ),
    ]
}

/// Each object is absent, or has one of its forms and one of two folders.
fn commit() -> impl Strategy<Value = Vec<Source>> {
    let each = forms().into_iter().enumerate().map(|(at, forms)| {
        let file = move |(object, folder): (Value, u8)| {
            Source::decode(format!("{}/{at}.json", folder / 4), object.to_string()).unwrap()
        };
        prop::option::weighted(0.4, (prop::sample::select(forms), 0..5u8).prop_map(file))
    });
    Vec::from_iter(each).prop_map(|files| {
        let other = r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "apps"}}"#;
        files.into_iter().flatten().chain(Source::decode("0/apps.json", other)).collect()
    })
}

#[test]
fn check_and_plan_never_disagree_on_a_finding() {
    let (cluster, found) = (dump(&scenes::cluster_on("4.18.5")), RefCell::new(BTreeSet::new()));
    proptest!(seeded(200), |(base in prop::option::weighted(0.7, commit()), head in commit(), has_dump: bool, replaces: bool)| {
        let cluster = (has_dump || base.is_none()).then_some(&cluster);
        let [checking, planning] = [Purpose::Check, Purpose::Plan].map(|purpose| {
            let update = if replaces { Update::Replace } else { Update::Merge };
            let mut change = Change::new(purpose, &Default::default(), update);
            for (part, files) in base.iter().map(|base| (Part::Base, base)).chain([(Part::Applied, &head)]) {
                assert_eq!(change.read(part, files.iter().cloned().map(Ok), &[]), []);
            }
            change
        });
        let report = checking.check(cluster, &CheckOptions::default());
        let checked = Vec::from_iter(report.objects.into_iter().flat_map(|object| object.findings));
        prop_assert_eq!(&checked, &planning.plan(cluster, &[]).findings);
        found.borrow_mut().extend(checked.iter().map(|it| it.finding.rule.id()));
    });
    assert!(found.borrow().len() >= 10, "{found:?}");
}
