//! What is asked of a cluster, and at which path.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use statusguard_offline::DumpKind;

use super::Refusal;

const CRD: &str = "CustomResourceDefinition";
const PAGE: usize = 500;
/// A rendered MachineConfig, or a CRD, can take most of a megabyte.
const PAGE_OF_LARGE: usize = 50;
const NOT_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Some objects of one kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listing {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    /// `None` is every namespace.
    pub namespace: Option<String>,
    pub field_selector: Option<String>,
}

impl Listing {
    /// Every object of the [`DumpKind`] with this name.
    pub fn of(kind: &str) -> Self {
        let kind = DumpKind::named(kind).expect("the command names only kinds that a dump keeps");
        Self {
            group: kind.group.into(),
            version: kind.version.into(),
            kind: kind.name.into(),
            plural: kind.plural.into(),
            namespace: None,
            field_selector: None,
        }
    }

    /// The CRD of its kind.
    pub(super) fn definition(&self) -> Self {
        let field_selector = Some(format!("metadata.name={}.{}", self.plural, self.group));
        Self { field_selector, ..Self::of(CRD) }
    }

    /// Such as `machineconfigpools.machineconfiguration.openshift.io in namespace apps`.
    pub(super) fn title(&self) -> String {
        let group = if self.group.is_empty() { String::new() } else { format!(".{}", self.group) };
        let namespace = self.namespace.as_ref().map(|name| format!(" in namespace {name}"));
        format!("{}{group}{}", self.plural, namespace.unwrap_or_default())
    }

    pub(super) fn first_page(&self) -> String {
        let is_large = matches!(self.kind.as_str(), "MachineConfig" | CRD);
        self.path(if is_large { PAGE_OF_LARGE } else { PAGE })
    }

    pub(super) fn unlimited(&self) -> String {
        self.path(0)
    }

    fn path(&self, limit: usize) -> String {
        let mut path = api_path(&self.group, &self.version);
        if let Some(namespace) = &self.namespace {
            path += &format!("/namespaces/{}", encoded(namespace));
        }
        path += &format!("/{}?limit={limit}", encoded(&self.plural));
        if let Some(selector) = &self.field_selector {
            path += &format!("&fieldSelector={}", encoded(selector));
        }
        path
    }
}

fn api_path(group: &str, version: &str) -> String {
    match group {
        "" => format!("/api/{}", encoded(version)),
        _ => format!("/apis/{}/{}", encoded(group), encoded(version)),
    }
}

pub(super) fn encoded(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, NOT_IN_NAME)
}

/// A listing that the cluster did not answer.
pub struct Unread {
    pub listing: Listing,
    pub refusal: Refusal,
}

impl Unread {
    pub fn why(&self) -> String {
        match self.refusal {
            Refusal::NotServed => format!("the cluster does not serve {}", self.listing.title()),
            Refusal::Forbidden => format!("you may not list {}", self.listing.title()),
        }
    }
}
