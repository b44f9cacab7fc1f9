//! The other objects, for the length of one review: each list is asked for once, and a kind that
//! has failed is not asked for again.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use elsa::FrozenVec;
use self_cell::self_cell;

use super::{Answer, Freshness, Lookup, Outage, Part, Query};
use crate::json::{Cursor, Json, Malformed};
use crate::release::{Release, ReleaseSearch};
use crate::selector::is_dns_subdomain;

type Items<'a> = Option<Vec<Listed<'a>>>;

self_cell! {
    /// A list's text, if it was given, and its objects, if it can be read.
    struct List<'a> {
        owner: Option<Cow<'a, str>>,
        #[covariant]
        dependent: Items,
    }
}

#[derive(Default)]
pub(crate) struct Cluster<'a> {
    lookup: Option<&'a dyn Lookup>,
    lists: FrozenVec<Box<(&'static Query, List<'a>)>>,
    kept: FrozenVec<Box<Cow<'a, str>>>,
    /// An optional kind whose failure has cost an answer.
    missed: Cell<Option<&'static Query>>,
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
    pub json: Json<'a>,
    pub name: Json<'a>,
    pub namespace: Json<'a>,
    pub generation: Json<'a>,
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

    /// Whether an object that a list lacks is one that the cluster lacks.
    pub fn is_complete(&self, query: &Query) -> bool {
        self.source_of(query).is_some_and(|lookup| lookup.is_complete(query))
    }

    /// Holds a text for as long as the review lasts.
    pub fn keep(&self, text: Cow<'a, str>) -> &str {
        self.kept.push_get(Box::new(text))
    }

    /// The lookup to warn of.
    pub fn first_failure(&self) -> Option<&'static Query> {
        let failures = self.failures.borrow();
        failures.iter().copied().find(|failed| !failed.is_optional()).or(self.missed.get())
    }

    /// Whether asking for an optional kind has failed. If so, the writer is told.
    pub fn report_if_failed(&self, query: &'static Query) -> bool {
        let has_failed = self.has_failed(query);
        self.missed.set(self.missed.get().or(has_failed.then_some(query)));
        has_failed
    }

    pub fn list(&self, query: &'static Query) -> Option<Vec<Listed<'_>>> {
        let (_, list) =
            self.lists.iter().find(|(own, _)| own.is_of_kind(query)).unwrap_or_else(|| {
                let text = self.source_of(query).and_then(|it| self.text_of(query, it.list(query)));
                let list = List::new(text, |text| items(text.as_deref()?).ok().flatten());
                if list.borrow_owner().is_some() && list.borrow_dependent().is_none() {
                    self.failures.borrow_mut().push(query);
                }
                self.lists.push_get(Box::new((query, list)))
            });
        list.borrow_dependent().clone()
    }

    /// At least the objects in these parts.
    pub fn list_parts<'s>(
        &'s self,
        query: &'static Query,
        parts: &[Part<'_>],
    ) -> Option<Listing<'s>> {
        let few: Option<Vec<&'s str>> =
            self.source_of(query).and_then(|lookup| lookup.list_parts(query, parts));
        Some(match few {
            Some(few) => Box::new(few.into_iter().map(Listed::of_text)),
            None => Box::new(self.list(query)?.into_iter()),
        })
    }

    fn has_failed(&self, query: &Query) -> bool {
        self.failures.borrow().iter().any(|failed| failed.is_of_kind(query))
    }

    fn source_of(&self, query: &Query) -> Option<&'a dyn Lookup> {
        self.lookup.filter(|_| !self.has_failed(query))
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

impl<'a> Fetched<'a> {
    pub fn into_text(self) -> Cow<'a, str> {
        self.0
    }

    pub fn listed(&self) -> Listed<'_> {
        Listed::of_text(&self.0)
    }
}

impl<'a> Listed<'a> {
    pub fn of_text(object: &'a str) -> Self {
        Self::read(&mut Cursor::new(object)).unwrap_or_default()
    }

    fn read(cursor: &mut Cursor<'a>) -> Result<Self, Malformed> {
        let mut object = Self::default();
        object.json = cursor.members(|key, cursor| {
            match &*key {
                "metadata" => {
                    [
                        object.name,
                        object.namespace,
                        object.generation,
                        object.labels,
                        object.annotations,
                        object.owners,
                    ] = cursor.pick([
                        "name",
                        "namespace",
                        "generation",
                        "labels",
                        "annotations",
                        "ownerReferences",
                    ])?;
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
