//! How much of each kind a dump shows. A partial kind can prove that something is there, and
//! never that it is not.

use std::path::Path;

use super::{BUILT_IN_POOLS, CONFIG, Condition, Dump, DumpKind, Live, POOL};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// An object that the dump lacks is one that the cluster lacks.
    Complete,
    Partial(Gap),
    Absent,
}

/// The sign that a kind is there only in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    FewerNodes,
    BuiltInPool,
    OwnerOfRendered,
    SourceConfig,
    RenderedConfig,
    OwnerOfGenerated,
    PlatformPodsOnly,
    /// People dump the few CRDs that they care about.
    Chosen,
    Refused,
}

impl Coverage {
    pub fn is_complete(self) -> bool {
        self == Self::Complete
    }

    /// What is missing, as a clause about the kind.
    pub fn shortfall(self) -> Option<&'static str> {
        Some(match self {
            Self::Complete => return None,
            Self::Absent => "the input has none",
            Self::Partial(Gap::FewerNodes) => "the pools count more nodes than the input has",
            Self::Partial(Gap::BuiltInPool) => "the input lacks the master or the worker pool",
            Self::Partial(Gap::OwnerOfRendered) => "the input lacks the pool of a rendered config",
            Self::Partial(Gap::SourceConfig) => "the input lacks configs that a pool selects",
            Self::Partial(Gap::RenderedConfig) => "the input lacks a pool's rendered config",
            Self::Partial(Gap::OwnerOfGenerated) => {
                "the input lacks one from which a config was generated"
            }
            Self::Partial(Gap::PlatformPodsOnly) => {
                "the input has only the pods of the platform's namespaces, as a must-gather does"
            }
            Self::Partial(Gap::Chosen) => "the input has only some",
            Self::Partial(Gap::Refused) => "the cluster showed only some",
        })
    }
}

impl Dump {
    /// It reads the whole kind, so ask once and keep the answer.
    pub(crate) fn coverage(&self, group: &str, kind: &str) -> Coverage {
        let known = DumpKind::find(group, kind).map_or("", |known| known.name);
        if known == "CustomResourceDefinition" && self.holds(group, kind) {
            return Coverage::Partial(Gap::Chosen);
        }
        if self.unread().any(|unread| unread.group == group && unread.kind == kind) {
            let has_some = self.holds(group, kind);
            return if has_some { Coverage::Partial(Gap::Refused) } else { Coverage::Absent };
        }
        if self.was_listed(group, kind) {
            return Coverage::Complete;
        }
        if !self.holds(group, kind) {
            let is_empty = self.shows_none_of(known);
            return if is_empty { Coverage::Complete } else { Coverage::Absent };
        }
        let gap = match known {
            "Node" => self.lacks_nodes().then_some(Gap::FewerNodes),
            POOL if self.lacks_owner_of_rendered() => Some(Gap::OwnerOfRendered),
            POOL => self.lacks_built_in_pool().then_some(Gap::BuiltInPool),
            CONFIG => self.gap_in_configs(),
            "KubeletConfig" | "ContainerRuntimeConfig" => {
                self.lacks_owner_of_generated(known).then_some(Gap::OwnerOfGenerated)
            }
            "Pod" => (!self.has_users_pods).then_some(Gap::PlatformPodsOnly),
            _ => None,
        };
        gap.map_or(Coverage::Complete, Coverage::Partial)
    }

    /// That of the [`DumpKind`] with this name.
    pub(crate) fn coverage_of(&self, kind: &str) -> Coverage {
        DumpKind::named(kind).map_or(Coverage::Absent, |kind| self.coverage(kind.group, kind.name))
    }

    /// Whether it has every config that the pools merge, with or without the rendered ones.
    pub(crate) fn has_source_configs(&self) -> bool {
        matches!(
            self.coverage_of(CONFIG),
            Coverage::Complete | Coverage::Partial(Gap::RenderedConfig)
        )
    }

    /// Whether it has the configs that this pool merges. The sources that a pool lists are out of
    /// date while it fails to render.
    pub(crate) fn has_configs_of(&self, pool: &Live) -> bool {
        let listed = pool.manifest.tree.items_at(&["spec", "configuration", "source"]);
        if listed.is_empty() || Condition::with_status(pool, "RenderDegraded", "True").is_some() {
            return self.of_kind(CONFIG).any(|config| !config.is_rendered_config());
        }
        let mut names = listed.iter().filter_map(|source| source.text(&["name"]));
        names.all(|name| self.named(CONFIG, name).is_some())
    }

    /// A dump cannot show an empty list, so other objects must tell.
    fn shows_none_of(&self, kind: &str) -> bool {
        match kind {
            "KubeletConfig" | "ContainerRuntimeConfig" => {
                self.has_source_configs() && self.generated_from(kind).next().is_none()
            }
            // The manual's command fetches them together.
            "ImageDigestMirrorSet" | "ImageTagMirrorSet" | "ImageContentSourcePolicy" => {
                self.named("Image", "cluster").is_some()
            }
            _ => false,
        }
    }

    fn lacks_nodes(&self) -> bool {
        let counts = self.of_kind(POOL).map(Live::machine_count);
        let is_in_a_pool = |node: &&Live| {
            node.manifest.tree.text(&["metadata", "labels", "kubernetes.io/os"]) != Some("windows")
        };
        counts.fold(0, usize::saturating_add) > self.of_kind("Node").filter(is_in_a_pool).count()
    }

    /// Git rarely has these two, or has only a fragment of them.
    fn lacks_built_in_pool(&self) -> bool {
        BUILT_IN_POOLS.into_iter().any(|name| {
            let pool = self.named(POOL, name);
            pool.is_none_or(|pool| pool.manifest.tree.get(&["spec", "nodeSelector"]).is_none())
        })
    }

    fn lacks_owner_of_rendered(&self) -> bool {
        let mut owners = self.of_kind(CONFIG).flat_map(Live::owners);
        owners.any(|(kind, name)| kind == POOL && self.named(POOL, name).is_none())
    }

    fn gap_in_configs(&self) -> Option<Gap> {
        if !self.of_kind(POOL).all(|pool| self.has_configs_of(pool)) {
            return Some(Gap::SourceConfig);
        }
        let mut targets = self.of_kind(POOL).filter_map(Live::target);
        // Git has no rendered config, and a cluster always has one.
        let has_rendered = self.of_kind(CONFIG).any(Live::is_rendered_config)
            && targets.all(|target| self.named(CONFIG, target).is_some());
        (!has_rendered).then_some(Gap::RenderedConfig)
    }

    fn lacks_owner_of_generated(&self, kind: &str) -> bool {
        let owners = self.generated_from(kind).flat_map(Live::owners);
        let mut names = owners.filter(|(own, _)| *own == kind).map(|(_, name)| name);
        names.any(|name| self.named(kind, name).is_none())
    }

    fn generated_from(&self, kind: &str) -> impl Iterator<Item = &Live> + use<'_> {
        let part = match kind {
            "KubeletConfig" => "-generated-kubelet",
            _ => "-generated-containerruntime",
        };
        self.of_kind(CONFIG).filter(move |config| {
            let name = config.manifest.name();
            name.starts_with("99-") && name.contains(part)
        })
    }
}

/// Whether a pod is one that a must-gather would lack. That has the platform's namespaces and those
/// of some add-ons, each in a folder of its own.
pub(super) fn is_beyond_a_must_gather(file: &str, namespace: &str) -> bool {
    let is_platforms = matches!(namespace, "default" | "openshift")
        || namespace.starts_with("openshift-")
        || namespace.starts_with("kube-");
    let folder = Path::new("namespaces").join(namespace);
    let is_gathered = || Path::new(file).ancestors().any(|path| path.ends_with(&folder));
    !is_platforms && !is_gathered()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Refusal, Source, Unread};

    const GROUP: &str = "config.openshift.io";

    #[test]
    fn a_kind_that_the_cluster_would_not_show_is_never_complete() {
        let image = "{apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}}";
        let mut dump = Dump::default();
        assert_eq!(dump.read(&Source::decode("image.yaml", image).unwrap()), []);
        assert_eq!(dump.coverage_of("ImageTagMirrorSet"), Coverage::Complete);
        dump.mark_unread(Unread::new(GROUP, "ImageTagMirrorSet", Refusal::Forbidden, ""));
        assert_eq!(dump.coverage_of("ImageTagMirrorSet"), Coverage::Absent);

        // One namespace was listed, and another was refused.
        dump.mark_listed("", "Pod");
        dump.mark_unread(Unread::new("", "Pod", Refusal::Forbidden, ""));
        assert_eq!(dump.coverage_of("Pod"), Coverage::Partial(Gap::Refused));
    }
}
