//! What is asked of a cluster, and at which path.

use kube::core::params::ListParams;
use kube::core::{ApiResource, DynamicObject, GroupVersionKind, Request, Resource, request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use statusguard_offline::{DumpKind, Refusal, Unread};

pub(super) const CRD: &str = "CustomResourceDefinition";
const PAGE: u32 = 500;
/// A rendered MachineConfig, or a CRD, can take most of a megabyte.
const PAGE_OF_LARGE: u32 = 50;
const NOT_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Some objects of one kind.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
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

    pub(super) fn refused(&self, refusal: Refusal) -> Unread {
        let reason = match refusal {
            Refusal::NotServed => format!("the cluster does not serve {}", self.title()),
            _ => format!("you may not list {}", self.title()),
        };
        Unread::new(&self.group, &self.kind, refusal, &reason)
    }

    pub(super) fn page_size(&self) -> u32 {
        if matches!(self.kind.as_str(), "MachineConfig" | CRD) { PAGE_OF_LARGE } else { PAGE }
    }

    /// The request for a page of at most `limit` objects. With 0, there is one page.
    pub(super) fn page(&self, limit: u32, next: Option<&str>) -> Result<String, request::Error> {
        // They may come from a manifest, and kube puts them into the path as they are.
        let [group, version, plural] =
            [&self.group, &self.version, &self.plural].map(|part| encoded(part).to_string());
        let kind = GroupVersionKind::gvk(&group, &version, &self.kind);
        let resource = ApiResource::from_gvk_with_plural(&kind, &plural);
        let page = ListParams {
            limit: Some(limit),
            field_selector: self.field_selector.clone(),
            continue_token: next.map(str::to_owned),
            ..ListParams::default()
        };
        let path = DynamicObject::url_path(&resource, self.namespace.as_deref());
        Ok(Request::new(path).list(&page)?.uri().to_string())
    }
}

pub(super) fn encoded(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, NOT_IN_NAME)
}
