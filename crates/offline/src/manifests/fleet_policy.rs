//! What a policy of Advanced Cluster Management does with the objects in it.

use super::write::{Extent, Usage};

pub(crate) const GROUP: &str = "policy.open-cluster-management.io";
pub(crate) const CONTROLLER: &str =
    "system:serviceaccount:open-cluster-management-agent-addon:config-policy-controller-sa";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remediation {
    Inform,
    /// A Policy's `enforce` does not override it.
    InformOnly,
    Enforce,
}

impl Remediation {
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "enforce" => Self::Enforce,
            "informonly" => Self::InformOnly,
            _ => Self::Inform,
        }
    }

    /// Under a Policy, whose own action overrides those of its templates.
    pub fn under(self, policy: Option<Self>) -> Self {
        policy.filter(|_| self != Self::InformOnly).unwrap_or(self)
    }
}

pub(crate) fn usage(compliance_type: &str, remediation: Remediation) -> Usage {
    match (compliance_type.to_ascii_lowercase().as_str(), remediation) {
        ("mustnothave", Remediation::Enforce) => Usage::Forbidden,
        ("mustnothave", _) | (_, Remediation::InformOnly) => Usage::NoWrite,
        ("mustonlyhave", Remediation::Enforce) => Usage::Whole,
        ("mustonlyhave", Remediation::Inform) => Usage::Informs(Extent::Whole),
        (_, Remediation::Enforce) => Usage::Merged,
        (_, Remediation::Inform) => Usage::Informs(Extent::Merged),
    }
}
