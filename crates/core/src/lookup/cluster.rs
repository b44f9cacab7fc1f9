//! The other objects, for the length of one review: each list is asked for once, and a kind that
//! has failed is not asked for again.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};

use super::{Answer, Freshness, Lookup, Outage, Part, Query, query};
use crate::json::{Cursor, Json, Malformed};
use crate::release::{Release, ReleaseSearch};
use crate::selector::is_dns_subdomain;

#[derive(Default)]
pub(crate) struct Cluster<'a> {
    lookup: Option<&'a dyn Lookup>,
    pools: OnceCell<Option<Cow<'a, str>>>,
    nodes: OnceCell<Option<Cow<'a, str>>>,
    source_configs: OnceCell<Option<Cow<'a, str>>>,
    kubelet_configs: OnceCell<Option<Cow<'a, str>>>,
    runtime_configs: OnceCell<Option<Cow<'a, str>>>,
    mirror_sets: [OnceCell<Option<Cow<'a, str>>>; 3],
    failures: RefCell<Vec<&'static Query>>,
    pub release_search: ReleaseSearch,
}

pub(crate) enum Got<'a> {
    Found(Fetched<'a>),
    NotFound,
    Unavailable,
}

/// The text of one object, which is known to be JSON.
pub(crate) struct Fetched<'a>(Cow<'a, str>);

/// An object of a list, or a fetched one, split as far as the rules need.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listed<'a> {
    pub name: Json<'a>,
    pub labels: Json<'a>,
    pub annotations: Json<'a>,
    pub owners: Json<'a>,
    pub spec: Json<'a>,
    pub status: Json<'a>,
}

/// Objects that are read only as far as a rule goes through them.
type Listing<'a> = Box<dyn Iterator<Item = Listed<'a>> + 'a>;

impl<'a> Cluster<'a> {
    pub fn new(lookup: Option<&'a dyn Lookup>) -> Self {
        Self { lookup, ..Self::default() }
    }

    /// Without them, a rule can spare itself the work of asking.
    pub fn has_lookups(&self) -> bool {
        self.lookup.is_some()
    }

    /// The same cluster, which the user may have said to be on this release.
    pub fn on(self, release: Option<Release>) -> Self {
        Self { release_search: ReleaseSearch::given(release), ..self }
    }

    pub fn get(&self, query: &'static Query, name: &str, freshness: Freshness) -> Got<'a> {
        let Some(lookup) = self.source_of(query) else {
            return Got::Unavailable;
        };
        // The name may come from the request, and it becomes part of a URL.
        if !is_dns_subdomain(name.as_bytes()) {
            return Got::NotFound;
        }
        match lookup.get(query, name, freshness) {
            Answer::NotFound => Got::NotFound,
            answer => match self.text_of(query, answer).filter(|text| Json::parse(text).is_ok()) {
                Some(text) => Got::Found(Fetched(text)),
                None => Got::Unavailable,
            },
        }
    }

    pub(super) fn listed_pools(&self) -> Option<Vec<Listed<'_>>> {
        self.list(&query::POOLS, &self.pools)
    }

    pub(super) fn listed_pools_in(&self, parts: &[Part<'_>]) -> Option<Listing<'_>> {
        self.list_parts(&query::POOLS, &self.pools, parts)
    }

    pub(super) fn listed_nodes(&self) -> Option<Vec<Listed<'_>>> {
        self.list(&query::NODES, &self.nodes)
    }

    pub(super) fn listed_nodes_in(&self, parts: &[Part<'_>]) -> Option<Listing<'_>> {
        self.list_parts(&query::NODES, &self.nodes, parts)
    }

    /// Of the MachineConfigs that have a role, at least those in these parts.
    pub fn source_configs_in(&self, parts: &[Part<'_>]) -> Option<Listing<'_>> {
        self.list_parts(&query::CONFIGS, &self.source_configs, parts)
    }

    pub fn kubelet_configs(&self) -> Option<Vec<Listed<'_>>> {
        self.list(&query::KUBELET_CONFIGS, &self.kubelet_configs)
    }

    pub fn runtime_configs(&self) -> Option<Vec<Listed<'_>>> {
        self.list(&query::RUNTIME_CONFIGS, &self.runtime_configs)
    }

    /// The objects of one of the three kinds that hold mirrors.
    pub fn mirror_sets(&self, query: &'static Query) -> Option<Vec<Listed<'_>>> {
        let mut caches = query::MIRROR_SETS.iter().zip(&self.mirror_sets);
        self.list(query, caches.find(|(known, _)| known.kind == query.kind)?.1)
    }

    /// The lookup to warn of. Older clusters have no MachineConfiguration, and lose no rule by it.
    /// The ClusterVersion is only the last resort for the release, and older roles do not grant it.
    pub fn first_failure(&self) -> Option<&'static Query> {
        let failures = self.failures.borrow();
        let optional = [query::MACHINE_CONFIGURATION.kind, query::CLUSTER_VERSION.kind];
        failures.iter().copied().find(|failed| !optional.contains(&failed.kind))
    }

    fn list<'s>(
        &self,
        query: &'static Query,
        cache: &'s OnceCell<Option<Cow<'a, str>>>,
    ) -> Option<Vec<Listed<'s>>> {
        let text = cache.get_or_init(|| self.text_of(query, self.source_of(query)?.list(query)));
        let items = items(text.as_deref()?).ok().flatten();
        if items.is_none() {
            self.failures.borrow_mut().push(query);
        }
        items
    }

    fn list_parts<'s>(
        &'s self,
        query: &'static Query,
        cache: &'s OnceCell<Option<Cow<'a, str>>>,
        parts: &[Part<'_>],
    ) -> Option<Listing<'s>> {
        let few: Option<Vec<&'s str>> =
            self.source_of(query).and_then(|lookup| lookup.list_parts(query, parts));
        Some(match few {
            Some(few) => Box::new(few.into_iter().map(Listed::of_text)),
            None => Box::new(self.list(query, cache)?.into_iter()),
        })
    }

    fn source_of(&self, query: &Query) -> Option<&'a dyn Lookup> {
        self.lookup
            .filter(|_| self.failures.borrow().iter().all(|failed| failed.kind != query.kind))
    }

    fn text_of(&self, query: &'static Query, answer: Answer<'a>) -> Option<Cow<'a, str>> {
        match answer {
            Answer::Found(text) => return Some(text),
            Answer::Unavailable(Outage::NotCollected) => {}
            Answer::Unavailable(Outage::Failed) | Answer::NotFound => {
                self.failures.borrow_mut().push(query);
            }
        }
        None
    }
}

impl<'a> Got<'a> {
    pub fn found(self) -> Option<Fetched<'a>> {
        match self {
            Self::Found(fetched) => Some(fetched),
            Self::NotFound | Self::Unavailable => None,
        }
    }
}

impl Fetched<'_> {
    pub fn listed(&self) -> Listed<'_> {
        Listed::of_text(&self.0)
    }
}

impl<'a> Listed<'a> {
    pub(super) fn of_text(object: &'a str) -> Self {
        Self::read(&mut Cursor::new(object)).unwrap_or_default()
    }

    fn read(cursor: &mut Cursor<'a>) -> Result<Self, Malformed> {
        let mut object = Self::default();
        cursor.members(|key, cursor| {
            match &*key {
                "metadata" => {
                    [object.name, object.labels, object.annotations, object.owners] =
                        cursor.pick(["name", "labels", "annotations", "ownerReferences"])?;
                }
                "spec" => object.spec = cursor.value()?,
                "status" => object.status = cursor.value()?,
                _ => drop(cursor.value()?),
            }
            Ok(())
        })?;
        Ok(object)
    }
}

/// One pass over the text, because a list of nodes runs to megabytes.
fn items(list: &str) -> Result<Option<Vec<Listed<'_>>>, Malformed> {
    let mut items = None;
    Cursor::new(list).members(|key, cursor| {
        if key != "items" {
            return cursor.value().map(drop);
        }
        let items = items.insert(Vec::new());
        let mut has_more = cursor.open(b'[', b']')?;
        while has_more {
            items.push(Listed::read(cursor)?);
            has_more = cursor.proceed(b']')?;
        }
        Ok(())
    })?;
    Ok(items)
}
