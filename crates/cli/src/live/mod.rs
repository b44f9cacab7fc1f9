//! `--live`: a cluster as one more source of a dump. It sends only GET requests.

mod args;
mod kubeconfig;
mod listing;
mod partners;
mod progress;
mod server;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use statusguard::Settings;
use statusguard_offline::{Dump, InputError, Source};

pub use args::LiveArgs;
use listing::encoded;
pub use listing::{Listing, Unread};
use progress::Progress;
pub use server::Refusal;
use server::Server;

/// What reports call the file that a live object is in.
pub const SOURCE_NAME: &str = "<cluster>";

#[derive(Deserialize)]
struct Page {
    metadata: PageMetadata,
    items: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct PageMetadata {
    #[serde(rename = "continue")]
    next: Option<String>,
}

pub struct Cluster {
    server: Server,
    progress: Progress,
    pub dump: Dump,
    pub unread: Vec<Unread>,
}

impl Cluster {
    pub fn connect(args: &LiveArgs, settings: &Settings) -> Result<Self, InputError> {
        let (server, progress) = (Server::new(args)?, Progress::start());
        Ok(Self { server, progress, dump: Dump::under(settings), unread: Vec::new() })
    }

    /// Adds every object of the kinds with these names, which a dump always keeps.
    pub fn read_kinds(&mut self, kinds: &[&str]) -> Result<(), InputError> {
        kinds.iter().try_for_each(|kind| self.read(Listing::of(kind)))
    }

    /// Fails if the cluster did not show a kind without which there is no answer.
    pub fn require(&self, kind: &str) -> Result<(), InputError> {
        match self.unread.iter().find(|unread| unread.listing.kind == kind) {
            Some(unread) => {
                Err(self.server.error(format_args!("shows no {kind}: {}", unread.why())))
            }
            None => Ok(()),
        }
    }

    /// The kinds that the cluster did not show, wholly or in part.
    pub fn unread_kinds(&self) -> Vec<String> {
        let kinds = self.unread.iter().map(|unread| unread.listing.kind.clone());
        Vec::from_iter(BTreeSet::from_iter(kinds))
    }

    pub fn read(&mut self, listing: Listing) -> Result<(), InputError> {
        let (first, mut count) = (listing.first_page(), 0);
        let mut path = first.clone();
        loop {
            self.progress.show(&format!("Reading {}: {count}", listing.title()));
            let text = match self.server.get(&path)? {
                Ok(text) => text,
                Err(refusal) if path == first => {
                    self.unread.push(Unread { listing, refusal });
                    return Ok(());
                }
                // Half a list would pass for the whole.
                Err(_) => {
                    return Err(self
                        .server
                        .error(format_args!("broke off the list of {}", listing.title())));
                }
            };
            let page: Page = serde_json::from_str(&text).map_err(|_| self.no_api_server(&path))?;
            count += page.items.map_or(0, |items| items.len());
            if let Some(error) = self.dump.read(&Source::decode(SOURCE_NAME, text)?).pop() {
                return Err(error);
            }
            match page.metadata.next.filter(|token| !token.is_empty()) {
                Some(token) => path = format!("{first}&continue={}", encoded(&token)),
                None => break,
            }
        }
        self.dump.mark_listed(&listing.group, &listing.kind);
        Ok(())
    }

    fn no_api_server(&self, path: &str) -> InputError {
        self.server.error(format_args!("is no Kubernetes API server: it has no list at {path}"))
    }
}
