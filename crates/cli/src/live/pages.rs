//! Reads one list, page by page.

use std::collections::BTreeSet;

use kube::core::ListMeta;
use serde::Deserialize;
use serde::de::IgnoredAny;
use statusguard_offline::{Dump, InputError, Refusal, Source};

use super::failure::Failure;
use super::{Cluster, Listing, SOURCE_NAME};

/// A million objects. A list that is longer does not end.
const MAX_PAGES: usize = 2000;

#[derive(Deserialize)]
struct Page {
    kind: String,
    metadata: ListMeta,
    items: Option<Vec<IgnoredAny>>,
}

pub(super) enum List {
    Whole(Box<Dump>),
    Refused(Refusal),
}

impl Cluster {
    /// The objects are all of one moment, since a list that expires is begun again.
    pub(super) fn list(&self, listing: &Listing) -> Result<List, InputError> {
        // A list with no limit has one page, and so cannot expire.
        for limit in [listing.page_size(), listing.page_size(), 0] {
            if let Some(list) = self.unless_it_expires(listing, limit)? {
                return Ok(list);
            }
        }
        Err(self.broke_off(listing, "it expired three times; try again later"))
    }

    fn unless_it_expires(&self, listing: &Listing, limit: u32) -> Result<Option<List>, InputError> {
        let (mut objects, mut count) = (self.dump.emptied(), 0);
        let path_of = |next: Option<&str>| {
            listing.page(limit, next).map_err(|error| self.server.error(error))
        };
        let (mut path, mut tokens) = (path_of(None)?, BTreeSet::new());
        while tokens.len() < MAX_PAGES {
            self.progress.show(&format!("Reading {}: {count}", listing.title()));
            let text = match self.server.get(&path) {
                Ok(text) => text,
                Err(Failure::Expired) => return Ok(None),
                Err(Failure::Refused(why)) if tokens.is_empty() => {
                    return Ok(Some(List::Refused(why)));
                }
                // Half a list would pass for the whole.
                Err(Failure::Refused(_)) => {
                    return Err(self.broke_off(listing, "a page was refused"));
                }
                Err(failure) => return Err(self.server.error(failure)),
            };
            let page = self.page(&path, &text)?;
            count += page.items.map_or(0, |items| items.len());
            if let Some(error) = objects.read(&Source::decode(SOURCE_NAME, text)?).pop() {
                return Err(error);
            }
            let Some(token) = page.metadata.continue_.filter(|token| !token.is_empty()) else {
                return Ok(Some(List::Whole(Box::new(objects))));
            };
            path = path_of(Some(&token))?;
            if !tokens.insert(token) {
                return Err(
                    self.broke_off(listing, "it repeated a continue token; check any proxy")
                );
            }
        }
        Err(self.broke_off(listing, &format!("it has no end after {MAX_PAGES} pages")))
    }

    /// An empty list says that the cluster has none, so no other answer may pass for one.
    fn page(&self, path: &str, text: &str) -> Result<Page, InputError> {
        let page = serde_json::from_str::<Page>(text).ok();
        page.filter(|page| page.kind.ends_with("List")).ok_or_else(|| {
            self.server.error(format_args!("is no Kubernetes API server: it has no list at {path}"))
        })
    }

    fn broke_off(&self, listing: &Listing, why: &str) -> InputError {
        self.server.error(format_args!("broke off the list of {}: {why}", listing.title()))
    }
}
