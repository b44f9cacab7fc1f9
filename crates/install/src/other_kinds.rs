//! Which requests reach the policy for other kinds. On a busy cluster that must be very few.

use serde_json::{Value, json};
use statusguard_core::kind_table::{RouteRules, StatusAt};

use crate::routing::{Routing, condition};

const BUILT_IN_GROUPS: [&str; 5] = ["apps", "autoscaling", "batch", "networking.k8s.io", "policy"];

/// OpenShift reports a webhook whose rules match these groups' virtual resources. The policy
/// judges nothing in them, so leaving them out loses nothing.
const GROUPS_OF_VIRTUAL_RESOURCES: [&str; 4] = [
    "authentication.k8s.io",
    "authentication.openshift.io",
    "authorization.k8s.io",
    "authorization.openshift.io",
];

/// Each is named, because the core group has a virtual resource too: bindings.
const CORE_RESOURCES: [&str; 8] = [
    "namespaces",
    "nodes",
    "persistentvolumeclaims",
    "persistentvolumes",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "services",
];

/// A custom resource is not validated yet, so a field may be absent or of any type. An object of
/// many keys goes to the webhook unread, since a loop over it could exceed CEL's cost limit.
const MAY_LOSE_SOMETHING: [(&str, &str); 5] = [
    // Built-in groups that have a status, and no kind that is judged. Some carry tokens.
    (
        "not-an-unjudged-group",
        "!request.kind.group.matches(
  '^(admissionregistration|apiextensions|apiregistration|certificates|flowcontrol[.]apiserver|resource|storage)[.]k8s[.]io$')
&& !request.kind.group.matches('^(authentication|authorization)[.](k8s|openshift)[.]io$')",
    ),
    // Kinds with no status, such as Secrets, Events and Leases, stop here or at the next.
    (
        "a-creation-has-a-status",
        "request.operation != 'CREATE'
|| has(object.status) && object.status != null && (
  type(object.status) != map
  || size(object.status) > 100
  || object.status.exists(key,
    !(object.status[key] in [dyn(null), dyn(0), dyn(''), dyn(false), dyn([]), dyn({})])
    && !(request.kind.group == '' && key == 'phase' && object.status[key] in ['Active', 'Pending'])))",
    ),
    (
        "an-update-changes-the-status",
        "request.operation != 'UPDATE'
|| has(request.subResource)
|| (has(object.status) ? object.status : null) != (has(oldObject.status) ? oldObject.status : null)",
    ),
    (
        "a-status-write-changes-something-else",
        "!has(request.subResource)
|| size(object) + size(oldObject) > 100
|| [object, oldObject].exists(either, either.exists(key,
  !(key in ['metadata', 'status'])
  && (key in object ? object[key] : null) != (key in oldObject ? oldObject[key] : null)))
|| ['labels', 'annotations', 'finalizers', 'ownerReferences'].exists(key,
  (key in object.metadata ? object.metadata[key] : null)
  != (key in oldObject.metadata ? oldObject.metadata[key] : null))",
    ),
    // The API server answers such a write with a conflict.
    (
        "not-stale",
        "request.operation != 'UPDATE'
|| !has(object.metadata.resourceVersion)
|| !has(oldObject.metadata.resourceVersion)
|| object.metadata.resourceVersion == oldObject.metadata.resourceVersion",
    ),
];

/// The first two rules have the groups, and `deploy/overlays/every-group` patches them there.
pub(crate) fn webhook_rules(added_groups: &[String]) -> Value {
    let mut groups = BUILT_IN_GROUPS.to_vec();
    for group in added_groups.iter().map(String::as_str) {
        if !GROUPS_OF_VIRTUAL_RESOURCES.contains(&group) && !groups.contains(&group) {
            groups.push(group);
        }
    }
    if groups.contains(&"*") {
        groups = vec!["*"];
    }
    let rules = |groups: &[&str], version: &str, resources: &[&str]| {
        let statuses = Vec::from_iter(resources.iter().map(|name| format!("{name}/status")));
        [
            json!({"apiGroups": groups, "apiVersions": [version], "resources": resources, "operations": ["CREATE", "UPDATE"]}),
            json!({"apiGroups": groups, "apiVersions": [version], "resources": statuses, "operations": ["UPDATE"]}),
        ]
    };
    [rules(&groups, "*", &["*"]), rules(&[""], "v1", &CORE_RESOURCES)].concat().into()
}

pub(crate) fn namespace_selector(kubewarden: &str) -> Value {
    let values = ["kube-system", kubewarden];
    json!({"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": values}]})
}

pub(crate) fn conditions(kubewarden: &str) -> Vec<Value> {
    // Only the control plane, the kubelets and Kubewarden. Operators are judged, and get warnings.
    let not_a_controller = format!(
        "!request.userInfo.username.matches(
  '^system:(apiserver$|kube-controller-manager$|kube-scheduler$|node:)')
&& !request.userInfo.username.matches(
  '^system:serviceaccount:(kube-system|{kubewarden}|openshift-infra):')"
    );
    // No other policy runs the route rules on a Node or a source, so those stay.
    let guarded_elsewhere = Routing::of(|row| {
        let is_left_out = row.route_rules == RouteRules::Own || row.status == StatusAt::Nowhere;
        if is_left_out { row.judged.to_vec() } else { Vec::new() }
    });
    let mut conditions = vec![condition("not-a-controller", not_a_controller)];
    conditions.extend(MAY_LOSE_SOMETHING.map(|(name, test)| condition(name, test.to_owned())));
    conditions.push(guarded_elsewhere.not_guarded_elsewhere());
    conditions
}
