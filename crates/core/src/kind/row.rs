//! The columns of the table of kinds.

use super::accounts::Account;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
pub use crate::request::Action;

/// Everything that statusguard knows about one kind.
pub struct Row {
    /// The API group.
    pub group: &'static str,
    /// The API version that clusters serve.
    pub version: &'static str,
    /// The resource's name.
    pub plural: &'static str,
    /// Whether it is namespaced.
    pub scope: Scope,
    /// Which of the installed policies judges its writes one at a time.
    pub policy: Policy,
    /// Where its status is written.
    pub status: StatusAt,
    /// The field and the text that its CRD puts into a status that is sent empty.
    pub status_default: Option<(&'static str, &'static str)>,
    /// Whether a message may show values of its spec.
    pub spec: Values,
    /// Whether it has the rules on dropped writes.
    pub route_rules: RouteRules,
    /// Who owns its status, as a message says it.
    pub owner: &'static str,
    /// Its controllers. Their writes are kept from the webhook.
    pub controllers: &'static [Account],
    /// Who may be a controller that we do not know. Their writes are judged, and get warnings.
    pub possible_controllers: &'static [Account],
    /// Who else may write its status.
    pub status_writers: &'static [Account],
    /// What the rules that read one request judge.
    pub judged: &'static [Action],
    /// What the rules that read other objects judge.
    pub looked_up: &'static [Action],
    /// An update needs no lookup unless it changes a field at one of these paths.
    pub looked_up_fields: &'static [&'static [&'static str]],
    pub(crate) rules: &'static [fn(&Inspection<'_>, &mut Checks<'_>)],
}

/// Where objects of a kind live.
pub enum Scope {
    /// Outside any namespace.
    Cluster,
    /// In namespaces.
    Namespaced,
}

/// An installed policy that judges writes one at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// For OpenShift and OKD.
    OpenShift,
    /// For KubeVirt.
    KubeVirt,
    /// For OpenShift's kinds that the audit scanner must not read.
    Configs,
}

/// Where a kind's status is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatusAt {
    /// `/status`.
    Subresource,
    /// The main resource.
    MainResource,
    /// It has no status.
    Nowhere,
}

/// Whether a kind has the rules on dropped writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RouteRules {
    /// It has them, and `otherKinds` changes nothing.
    Own,
    /// It has those of another kind, if `otherKinds` lists it.
    IfListed,
}

/// Whether values may be shown.
pub enum Values {
    /// They may.
    Plain,
    /// Only their paths may.
    Secret,
}

/// Defines `Kind` from its rows. `as "Name"` is for a kind whose name another group has too.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $(as $name:literal)? => $row:expr,)*) => {
        /// A kind of object that statusguard guards.
        ///
        /// ```
        /// use statusguard::Kind;
        ///
        /// assert_eq!(Kind::find("kubevirt.io", "VirtualMachine"), Some(Kind::VirtualMachine));
        /// assert_eq!(Kind::find("example.com", "VirtualMachine"), None);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            /// Every guarded kind.
            pub const ALL: &'static [Self] = &[$(Self::$kind,)*];

            /// The guarded kind with this API group and name.
            pub fn find(group: &str, name: &str) -> Option<Self> {
                // Every request asks, and against constants most comparisons end at the length.
                $(if name == const { Self::$kind.name() } && group == Self::$kind.group() {
                    return Some(Self::$kind);
                })*
                None
            }

            /// The object's `kind`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => [$($name,)? stringify!($kind)][0],)* }
            }

            pub const fn row(self) -> &'static Row {
                match self { $(Self::$kind => const { &$row },)* }
            }
        }
    };
}
pub(super) use kinds;
