//! The policies, and the roles that come with each.

use serde_json::{Value, json};
use statusguard_core::kind_table;
use statusguard_core::lookup::Query;
use statusguard_core::{Reads, Rule, Settings};

use crate::routing::{Routing, condition, declared, grouped};
use crate::{Install, KUBEWARDEN, SERVER, metadata, other_kinds};

/// The rules that need only the request, and stay on in `statusguard-lookups` all the same.
const FIND_MORE_WITH_LOOKUPS: &[Rule] = &[
    Rule::Unreadable,
    Rule::ConfigInvalid,
    Rule::ConfigFatal,
    Rule::ConfigUnselected,
    Rule::KubeletConfigInvalid,
    Rule::KubeletConfigFatal,
    Rule::RuntimeConfigInvalid,
    Rule::RegistryConfigInvalid,
];

/// A ClusterAdmissionPolicy. They all run the same module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    OpenShift,
    /// Apart from the rest, so that the audit scanner need not read the pull secret.
    Configs,
    /// Apart from the rest, so that a slow lookup does not cost the other rules their time.
    Lookups,
    KubeVirt,
    OtherKinds,
}

impl Policy {
    pub const ALL: [Self; 5] =
        [Self::OpenShift, Self::Configs, Self::Lookups, Self::KubeVirt, Self::OtherKinds];

    /// Its name in `--policies` and in `deploy/base`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenShift => "openshift",
            Self::Configs => "configs",
            Self::Lookups => "lookups",
            Self::KubeVirt => "kubevirt",
            Self::OtherKinds => "other-kinds",
        }
    }

    /// Its share of the table of kinds. `None` for the policy that takes the kinds outside it.
    fn routing(self) -> Option<Routing> {
        let column = match self {
            Self::OpenShift => kind_table::Policy::OpenShift,
            Self::Configs => kind_table::Policy::Configs,
            Self::KubeVirt => kind_table::Policy::KubeVirt,
            Self::Lookups => return Some(Routing::of(|row| row.looked_up.to_vec())),
            Self::OtherKinds => return None,
        };
        Some(Routing::of(|row| if row.policy == column { row.judged.to_vec() } else { Vec::new() }))
    }

    /// An audit makes no lookups, and a stored object is no dropped write.
    fn is_audited(self) -> bool {
        matches!(self, Self::OpenShift | Self::KubeVirt)
    }

    /// What it looks up.
    fn queries(self) -> Vec<&'static Query> {
        let is_own = |query: &&Query| match query.kind {
            "CustomResourceDefinition" => self == Self::OtherKinds,
            _ => self == Self::Lookups,
        };
        Query::KINDS.iter().filter(is_own).collect()
    }

    /// Whether another policy runs the rule, so that this one would report it twice.
    fn leaves_to_another(self, rule: Rule) -> bool {
        match self {
            Self::Lookups => {
                rule.info().reads == Reads::Request && !FIND_MORE_WITH_LOOKUPS.contains(&rule)
            }
            Self::OtherKinds => rule.info().reads == Reads::OtherObjects,
            Self::OpenShift | Self::Configs | Self::KubeVirt => false,
        }
    }
}

impl Install {
    /// The ClusterAdmissionPolicy.
    pub fn policy(&self, policy: Policy) -> Value {
        let mut spec = json!({
            "policyServer": SERVER,
            // It never mutates. Only this phase sees the half of a write that is dropped.
            "mutating": true,
            "failurePolicy": "Ignore",
            "timeoutSeconds": 2,
            "backgroundAudit": policy.is_audited(),
            "settings": self.settings_of(policy),
        });
        // `deploy/components/judge-controllers` removes the second condition.
        let mut conditions = vec![self.not_break_glass()];
        if let Some(routing) = policy.routing() {
            spec["rules"] = routing.webhook_rules();
            conditions.push(routing.not_a_controller());
            conditions.extend((policy == Policy::Lookups).then(|| routing.needs_a_lookup()));
        } else {
            spec["rules"] = other_kinds::webhook_rules(&self.api_groups);
            spec["namespaceSelector"] = other_kinds::namespace_selector(&self.namespace);
            conditions.extend(other_kinds::conditions(&self.namespace));
        }
        spec["matchConditions"] = conditions.into();
        if !policy.queries().is_empty() {
            spec["contextAwareResources"] = declared(policy.queries());
        }
        if let Some(module) = &self.module {
            spec["module"] = json!(module);
        }

        let mut metadata = metadata(&format!("statusguard-{}", policy.name()), policy.name());
        // Kubewarden's own column of modes says `protect` for both of ours.
        metadata["labels"]["statusguard/mode"] = self.mode.name().into();
        // The audit scanner reads these from the policy object, and not from the module.
        metadata["annotations"] = json!({
            "io.kubewarden.policy.category": "Resource validation",
            "io.kubewarden.policy.severity": "high",
        });
        json!({"apiVersion": KUBEWARDEN, "kind": "ClusterAdmissionPolicy", "metadata": metadata, "spec": spec})
    }

    fn settings_of(&self, policy: Policy) -> Value {
        let written =
            self.settings.iter().filter(|(key, value)| *key != "lookups" && !value.is_null());
        let mut settings = Value::from_iter(written.map(|(key, value)| (key, value.clone())));
        settings["mode"] = self.mode.name().into();
        if !policy.queries().is_empty() {
            settings["lookups"] = true.into();
        }
        for rule in Rule::ALL.iter().filter(|rule| policy.leaves_to_another(**rule)) {
            settings["rules"][rule.id()] = "off".into();
        }
        // A form sends an empty list, which would leave this policy nothing to judge.
        if policy == Policy::OtherKinds && settings["otherKinds"][0].is_null() {
            settings["otherKinds"] = json!([{"group": "*", "kind": "*"}]);
        }
        settings
    }

    /// The group never reaches the webhook, so not even its failure can deny them.
    fn not_break_glass(&self) -> Value {
        let written = self.settings.get("breakGlassGroup").filter(|group| group.is_string());
        // A JSON string is a CEL string too.
        let group = written.cloned().unwrap_or(Settings::default().break_glass_group().into());
        let test =
            format!("!has(request.userInfo.groups) || !({group} in request.userInfo.groups)");
        condition("not-break-glass", test)
    }

    /// The role and binding with which a policy looks objects up, or the scanner audits them.
    pub fn access(&self, policy: Policy) -> Vec<Value> {
        const RBAC: &str = "rbac.authorization.k8s.io";
        let (suffix, account, resources) = match policy.routing().filter(|_| policy.is_audited()) {
            Some(routing) => {
                let audited = routing.kinds().map(|kind| (kind.group(), kind.plural()));
                ("-reader", "audit-scanner", grouped(audited))
            }
            None => {
                let queries = policy.queries().into_iter();
                ("", SERVER, grouped(queries.map(|query| (query.group, query.plural))))
            }
        };
        if resources.is_empty() {
            return Vec::new();
        }
        let verbs: &[&str] =
            if policy == Policy::OtherKinds { &["get"] } else { &["get", "list", "watch"] };
        let rules = Value::from_iter(resources.into_iter().map(|(group, resources)| {
            json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
        }));
        let name = format!("statusguard-{}{suffix}", policy.name());
        let (api_version, metadata) = (format!("{RBAC}/v1"), metadata(&name, policy.name()));
        vec![
            json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": metadata, "rules": rules}),
            json!({
                "apiVersion": api_version,
                "kind": "ClusterRoleBinding",
                "metadata": metadata,
                "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.namespace}],
            }),
        ]
    }
}
