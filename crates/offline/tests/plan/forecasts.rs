//! The policy's forecast of one write, beside the plan of it and beside what was measured.

use std::collections::BTreeSet;

use serde_json::Value;
use statusguard_offline::{Plan, Update, review_against};
use statusguard_testkit::scenes::{self, Scene};

use crate::cluster::Cluster;
use crate::{dump, source};

/// The rules with their messages. `None` if the write is denied.
fn forecast_of(Scene { case, cluster, .. }: &Scene) -> Option<Vec<(&'static str, String)>> {
    let request = source(std::slice::from_ref(&case.review));
    let verdict = review_against(&request, &Default::default(), &dump(cluster)).unwrap().verdict;
    let findings = verdict.findings.iter().map(|found| (found.rule.id(), found.to_string()));
    verdict.allowed.then(|| findings.filter(|(rule, _)| rule.starts_with("change-")).collect())
}

/// Each pool that is named by a rule, from whether it reboots and whether it drains.
fn called_for<'a>(
    pools: impl Iterator<Item = (&'a str, bool, bool)>,
) -> BTreeSet<(&'static str, &'a str)> {
    let rule = |reboots| if reboots { "change-reboots" } else { "change-drains" };
    pools.filter(|(.., drains)| *drains).map(|(pool, reboots, _)| (rule(reboots), pool)).collect()
}

fn told<'a>(
    forecast: &[(&'static str, String)],
    cluster: &'a [Value],
) -> BTreeSet<(&'static str, &'a str)> {
    let pools = cluster.iter().filter(|object| object["kind"] == "MachineConfigPool");
    let names = Vec::from_iter(pools.filter_map(|pool| pool["metadata"]["name"].as_str()));
    let named = |(rule, message): &(&'static str, String)| {
        let named = names.iter().filter(|name| message.contains(&format!(" of {name}")));
        Vec::from_iter(named.map(|name| (*rule, *name)))
    };
    forecast.iter().flat_map(named).collect()
}

fn plan_of(Scene { case, cluster, .. }: &Scene) -> Plan {
    let (request, cluster) = (&case.review["request"], Cluster(cluster.clone()));
    match request["operation"].as_str() {
        Some("DELETE") => cluster.plan(Update::Replace, &[], &[request["oldObject"].clone()]),
        _ => cluster.plan(Update::Replace, &[request["object"].clone()], &[]),
    }
}

#[test]
fn each_source_gets_the_forecast_that_was_measured() {
    let mut messages = String::new();
    for scene in scenes::of_sources() {
        let Some(forecast) = forecast_of(&scene) else { continue };
        let pools = scene.outcome["retargeted"].as_object().unwrap().iter();
        let measured = pools
            .map(|(pool, it)| (pool.as_str(), it["disruption"] == "reboot", it["drains"] == true));
        assert_eq!(told(&forecast, &scene.cluster), called_for(measured), "{}", scene.case.name);
        messages
            .extend(forecast.iter().map(|(_, text)| format!("{}\n  {text}\n", scene.case.name)));
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn each_other_write_gets_the_forecast_of_its_plan() {
    let mut messages = String::new();
    for scene in scenes::of_openshift().into_iter().chain(scenes::of_repairs()) {
        let request = &scene.case.review["request"];
        let user = request["userInfo"]["username"].as_str().unwrap();
        let is_forecast = !user.starts_with("system:") || user == "system:admin";
        let Some(forecast) = forecast_of(&scene).filter(|_| is_forecast) else { continue };
        let plan = plan_of(&scene);
        let planned = plan.pools.iter().filter_map(|pool| {
            let change = pool.change.as_ref().filter(|change| change.affected > 0)?;
            let reboots = change.disruption == Some(statusguard_offline::Disruption::Reboot);
            Some((pool.name.as_str(), reboots, change.drains == Some(true)))
        });
        let cluster = [&scene.cluster[..], &[request["object"].clone()]].concat();
        assert_eq!(told(&forecast, &cluster), called_for(planned), "{}", scene.case.name);
        messages
            .extend(forecast.iter().map(|(_, text)| format!("{}\n  {text}\n", scene.case.name)));
    }
    insta::assert_snapshot!(messages);
}
