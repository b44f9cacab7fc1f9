//! Who is writing, and what they are to the kind.

use std::borrow::Cow;

use crate::json::Json;
use crate::{Kind, Settings};

#[derive(Debug, Default)]
pub(crate) struct Writer<'a> {
    pub name: Cow<'a, str>,
    pub groups: Json<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Controller,
    StatusWriter,
    Other,
}

impl<'a> Writer<'a> {
    pub fn groups(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.groups.items().filter_map(Json::as_str)
    }

    /// The namespace and the name, if the writer is a service account.
    pub fn service_account(&self) -> Option<(&str, &str)> {
        self.name.strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    pub fn role(&self, kind: Kind, settings: &Settings) -> Role {
        // The version operator runs as system:admin during installation and on hosted clusters.
        let is_installer = self.name == "system:admin"
            && matches!(kind, Kind::ClusterVersion | Kind::ClusterOperator);
        if self.is_built_in_controller(kind)
            || settings.controllers.iter().any(|grant| grant.covers(self, kind))
        {
            Role::Controller
        } else if is_installer
            || settings.status_writers.iter().any(|grant| grant.covers(self, kind))
        {
            Role::StatusWriter
        } else {
            Role::Other
        }
    }

    /// Whole namespaces count, because account names change between releases. The
    /// `matchConditions` in `deploy/` say the same in CEL, and a test holds the two together.
    fn is_built_in_controller(&self, kind: Kind) -> bool {
        let Some((namespace, name)) = self.service_account() else {
            return kind == Kind::ClusterOperator && self.name == "system:hosted-cluster-config";
        };
        match kind {
            Kind::MachineConfigPool => namespace == "openshift-machine-config-operator",
            Kind::ClusterVersion => namespace == "openshift-cluster-version",
            Kind::ClusterOperator => true,
            // Other distributions install KubeVirt in a namespace of their own.
            _ => matches!(namespace, "kubevirt" | "openshift-cnv") || name.starts_with("kubevirt-"),
        }
    }
}
