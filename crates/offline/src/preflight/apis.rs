//! `api-removed`: APIs that the target's Kubernetes no longer serves, and that are still called.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use semver::Version;
use serde_json::Value;
use statusguard_core::Rule;

use super::checklist::Checklist;
use super::update::Update;
use crate::cluster::Live;
use crate::draft::Draft;
use crate::read::Tree;
use crate::words::{argument, few, name};

/// These call whatever API is served, and stop when it no longer is.
const CALLERS_OF_EVERY_API: [&str; 6] = [
    "system:cluster-policy-controller",
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:resourcequota-controller",
    "system:serviceaccount:openshift-infra:cluster-quota-reconciliation-controller",
];

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    let [from, to] = [&update.from, &update.to].map(|end| end.as_ref().and_then(kubernetes_minor));
    let Some((from, to)) = from.zip(to) else { return };
    for api in list.dump.of_kind("APIRequestCount") {
        let removal = api.manifest.tree.text(&["status", "removedInRelease"]);
        let removal = removal.and_then(|text| text.strip_prefix("1.")?.parse::<u64>().ok());
        let removal = removal.filter(|removal| from < *removal && *removal <= to);
        if let Some(draft) = removal.and_then(|removal| in_use(api, removal)) {
            list.report(draft);
        }
    }
}

/// OpenShift 4.y has Kubernetes 1.(y + 13), and 5.0 is 4.23 by another name.
fn kubernetes_minor(openshift: &Version) -> Option<u64> {
    match openshift.major {
        4 => openshift.minor.checked_add(13),
        5 => openshift.minor.checked_add(23 + 13),
        _ => None,
    }
}

fn in_use(api: &Live, removal: u64) -> Option<Draft<'_>> {
    let status = api.manifest.tree.get(&["status"])?;
    let hours = || status.items_at(&["last24h"]).iter().chain(status.get(&["currentHour"]));
    let users = hours().flat_map(|hour| hour.items_at(&["byNode"]));
    let mut counts = BTreeMap::<_, u64>::new();
    for user in users.flat_map(|node| node.items_at(&["byUser"])) {
        if let Some(caller) = user.text(&["username"]) {
            let count = counts.entry(caller).or_default();
            *count = count.saturating_add(requests(user));
        }
    }
    let mut callers = Vec::from_iter(counts.keys().copied());
    callers.retain(|caller| counts[caller] > 0 && !CALLERS_OF_EVERY_API.contains(caller));
    callers.sort_by_key(|caller| Reverse(counts[caller]));
    let by = match callers[..] {
        [_, ..] => format!(", by {}", few(&callers)),
        [] if counts.is_empty() && hours().chain([status]).any(|log| requests(log) > 0) => {
            String::new()
        }
        [] => return None,
    };
    let own = api.manifest.name();
    let problem = format!(
        "The update reaches Kubernetes 1.{removal}, which removes {}. It was called in the last 24 hours{by}",
        name(own)
    );
    let draft = Draft::new(Rule::ApiRemoved, api, "status.removedInRelease", problem);
    let command = format!("oc get apirequestcount {} -o yaml", argument(own));
    Some(draft.affecting(callers).next("Move each caller to a newer version of the API", command))
}

fn requests(log: &Tree) -> u64 {
    let count = log.get(&["requestCount"]).and_then(Tree::scalar);
    count.and_then(Value::as_u64).unwrap_or_default()
}
