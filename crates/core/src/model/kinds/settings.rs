//! The cluster's settings that the machine-config operator writes into every node's files.

use std::collections::BTreeSet;

use serde_json::Value;

use super::row::Effect::{Nothing, OperatorDecides, Rewrites};
use super::row::{Edit, Effect, items, text};
use crate::collections::set_of;
use crate::lookup::pools::WORKER;
use crate::lookup::query;
use crate::model::Unknown;
use crate::release::{Fact, Holds};

pub(super) const NAMESPACE: &str = "openshift-config";
const USER_BUNDLE: &str = "user-ca-bundle";
const BUNDLE_FILE: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";
/// The network operator adds these to every `noProxy`.
const NEVER_PROXIED: [&str; 5] = ["", "127.0.0.1", "localhost", ".svc", ".cluster.local"];

pub(super) fn proxy(edit: &Edit<'_, '_>) -> Effect {
    let [old, mut new] = [edit.before, edit.after].map(addresses);
    if let Some(((.., had), (.., hosts))) = old.as_ref().zip(new.as_mut()) {
        // The status also has what the operator adds, such as the cluster's networks.
        let published = set_of(text(&edit.before["status"]["noProxy"]).split(','));
        hosts.retain(|host| had.contains(host) || !published.contains(host));
    }
    if old == new { Nothing } else { edit.reboots_every_node() }
}

/// As the network operator publishes them: it sorts `noProxy`, and drops repeats.
fn addresses(proxy: &Value) -> Option<(&str, &str, BTreeSet<&str>)> {
    let [http, https, exempt] =
        ["httpProxy", "httpsProxy", "noProxy"].map(|key| text(&proxy["spec"][key]));
    let hosts = exempt.split(',').filter(|host| !NEVER_PROXIED.contains(host));
    ([http, https, exempt] != [""; 3]).then(|| (http, https, set_of(hosts)))
}

fn bundle_of(proxy: &Value) -> &str {
    text(&proxy["spec"]["trustedCA"]["name"])
}

pub(super) fn trusted_ca<'e>(edit: &Edit<'e, '_>) -> Effect {
    // Nodes have the user's bundle whether or not the Proxy names it.
    let further =
        |proxy: &'e Value| Some(bundle_of(proxy)).filter(|name| !["", USER_BUNDLE].contains(name));
    edit.if_changed(further, || Rewrites(BUNDLE_FILE))
}

pub(super) fn ca_bundle(edit: &Edit<'_, '_>) -> Effect {
    if !edit.is_in(NAMESPACE) {
        return Nothing;
    }
    if edit.name == USER_BUNDLE {
        return Rewrites(BUNDLE_FILE);
    }
    match edit.other(&query::PROXY, "cluster") {
        Some(proxy) if bundle_of(&proxy) == edit.name => Rewrites(BUNDLE_FILE),
        Some(_) => Nothing,
        None => Effect::MayRewrite(BUNDLE_FILE),
    }
}

pub(super) fn tls_profile(edit: &Edit<'_, '_>) -> Effect {
    edit.if_changed(ciphers, || {
        if Fact::TlsProfileOnEveryNode.on(edit.world.cluster.release()) != Holds::No {
            return edit.reboots_every_node();
        }
        let configs = edit.world.seen(&query::KUBELET_CONFIGS).into_iter();
        let mut profiles = configs.filter_map(|config| Some(config.after?.spec.pick(["tlsSecurityProfile"])[0]));
        if profiles.any(|own| own.is_zero()) {
            OperatorDecides
        } else if edit.world.cluster.is_complete(&query::KUBELET_CONFIGS) {
            Nothing
        } else {
            let reason = "on this release the TLS profile reboots only the pools that have a KubeletConfig, and the input may lack one";
            Effect::Unknown(Unknown::lacking(query::KUBELET_CONFIGS.kind, reason))
        }
    })
}

/// `None` for the intermediate profile, on which the operator falls back.
fn ciphers(server: &Value) -> Option<&Value> {
    let profile = &server["spec"]["tlsSecurityProfile"];
    match text(&profile["type"]) {
        "Old" | "Modern" => profile.get("type"),
        "Custom" => profile.get("custom"),
        _ => None,
    }
}

pub(super) fn feature_gates<'e>(edit: &Edit<'e, '_>) -> Effect {
    let gates = |gate: &'e Value| {
        let set = text(&gate["spec"]["featureSet"]);
        let listed = |key| set_of(items(&gate["spec"]["customNoUpgrade"][key]).map(text));
        (set, (set == "CustomNoUpgrade").then(|| ["enabled", "disabled"].map(listed)))
    };
    edit.if_changed(gates, || edit.reboots_every_node())
}

/// No mode is `v2`.
pub(super) fn is_cgroup_v1(node: &Value) -> bool {
    node["spec"]["cgroupMode"] == "v1"
}

pub(super) fn cgroup_mode(edit: &Edit<'_, '_>) -> Effect {
    edit.if_changed(is_cgroup_v1, || edit.reboots_every_node())
}

pub(super) fn latency_profile<'e>(edit: &Edit<'e, '_>) -> Effect {
    let profile = |node: &'e Value| {
        Some(text(&node["spec"]["workerLatencyProfile"]))
            .filter(|name| !["", "Default"].contains(name))
    };
    edit.if_changed(profile, || Effect::RebootsPools(set_of([WORKER.to_owned()])))
}

/// They give the kubelet its IP families and the address of DNS.
pub(super) fn service_networks(edit: &Edit<'_, '_>) -> Effect {
    if states_both(edit, "serviceNetwork") { edit.reboots_every_node() } else { OperatorDecides }
}

/// With a proxy, they are in every node's `NO_PROXY`.
pub(super) fn pod_networks<'e>(edit: &Edit<'e, '_>) -> Effect {
    let ranges = |network: &'e Value| {
        set_of(items(&network["spec"]["clusterNetwork"]).map(|it| text(&it["cidr"])))
    };
    edit.if_changed(ranges, || match edit.other(&query::PROXY, "cluster") {
        Some(proxy) if addresses(&proxy).is_none() || proxy["spec"]["noProxy"] == "*" => Nothing,
        Some(_) if states_both(edit, "clusterNetwork") => edit.reboots_every_node(),
        Some(_) => OperatorDecides,
        None => {
            let reason = "the pods' networks reboot every node if there is a proxy, and the input lacks the Proxy";
            Effect::Unknown(Unknown::because(reason).settled_by("Add the output of oc get proxy cluster -o yaml."))
        }
    })
}

/// The installer sets these fields, so a manifest that leaves one out says nothing of it.
fn states_both(edit: &Edit<'_, '_>, field: &str) -> bool {
    [edit.before, edit.after].iter().all(|network| network["spec"][field].is_array())
}
