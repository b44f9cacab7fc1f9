//! Each kind of `builtin-kinds.json`.

use std::collections::BTreeSet;

use serde_json::Value;
use statusguard_e2e::Backend;
use statusguard_testkit::other_kinds::{Sample, built_ins};
use statusguard_testkit::{merged, read_yaml};

use super::defaults;
use super::forms::{Subject, holds, metadata};
use super::server::{Destination, Server, Verb, collection, setting};
use crate::other_kinds::Deployed;

#[test]
fn on_each_built_in_kind() {
    let deployed = Deployed::start(Backend::Host);
    deployed.cluster.kubectl("create serviceaccount default").succeed();
    let server = Server::of(&deployed.cluster);
    let subjects = Vec::from_iter(built_ins().iter().map(|sample| Subject::store(&server, sample)));
    let check_all = |each: u32| {
        let drops: u32 = subjects.iter().map(|subject| subject.check(each)).sum();
        let writes = each * subjects.len() as u32;
        println!("{drops} of {writes} writes had a change dropped");
        assert!(drops > writes / 20 && drops < writes / 2);
    };

    check_all(20);
    let table = read_yaml("e2e-tests/builtin-kinds.json")[0]["kinds"].take();
    assert_eq!(table.as_object().unwrap().len(), built_ins().len());
    for sample in built_ins() {
        check_row(&server, sample, &table[format!("{} {}", sample.api_version(), sample.kind())]);
    }

    deployed.remove_conditions();
    check_all(50);
    let omissions: usize = built_ins().iter().map(|sample| defaults::check(&server, sample)).sum();
    println!("{omissions} writes left a field out");
}

/// Each line of a kind's row, by a real write that is read back.
fn check_row(server: &Server, sample: &Sample, row: &Value) {
    let path = server.store(sample, &sample.manifest("row"));
    let edits = sample.edits.iter().map(|(field, value)| (field.as_str(), value.clone()));
    let edits = Vec::from_iter(edits.chain(metadata("y")));
    for (line, fate) in row.as_object().unwrap() {
        let (part, way) = line.split_once(' ').unwrap();
        let is_part = |field: &str| field.trim_start_matches("/metadata")[1..].starts_with(part);
        let (field, value) = edits.iter().find(|(field, _)| is_part(field)).unwrap();
        let patch = setting(field, value.clone());
        let (answer, rule, written) = if way == "on create" {
            let manifest = merged(sample.manifest("row-created"), patch);
            let answer = server.send(Verb::Post, &collection(sample), &manifest);
            (answer, "status-on-create", format!("{path}-created"))
        } else {
            let route = if way == "via main" { Destination::Main } else { Destination::Status };
            let copy = merged(server.stored(&path), patch);
            (server.send(Verb::Put, &route.of(&path), &copy), route.rule(), path.clone())
        };
        let is_kept = server.stored(&written).pointer(field).is_some_and(|held| holds(held, value));
        assert_eq!(if is_kept { "kept" } else { "dropped" }, fate, "{path}: {line}");
        assert_eq!(
            answer.rules(),
            BTreeSet::from_iter((!is_kept).then_some(rule)),
            "{path}: {line}"
        );
    }
}
