//! `--live`: a cluster as one more source of a dump. It sends only GET requests.

mod args;
mod connection;
mod discovery;
mod failure;
mod kubeconfig;
mod listing;
mod no_proxy;
mod pages;
mod panics;
mod partners;
mod progress;
mod proxy;
mod server;

use std::collections::BTreeSet;

use statusguard_core::Settings;
use statusguard_offline::{Dump, InputError, Needs, Unjudged};

pub use args::LiveArgs;
pub use failure::Refusal;
pub use listing::{Listing, Unread};
use pages::List;
use progress::Progress;
use server::Server;

/// What reports call the file that a live object is in.
pub const SOURCE_NAME: &str = "<cluster>";

pub struct Cluster {
    server: Server,
    progress: Progress,
    settings: Settings,
    asked: BTreeSet<Listing>,
    pub dump: Dump,
    pub unread: Vec<Unread>,
}

impl Cluster {
    pub fn connect(args: &LiveArgs, settings: &Settings) -> Result<Self, InputError> {
        Ok(Self {
            server: Server::new(args)?,
            progress: Progress::start(),
            settings: settings.clone(),
            asked: BTreeSet::new(),
            dump: Dump::under(settings),
            unread: Vec::new(),
        })
    }

    /// Adds every object of the kinds that a command needs. It fails without the required one.
    pub fn read_needs(&mut self, needs: Needs) -> Result<(), InputError> {
        for kind in needs.kinds() {
            self.read(Listing::of(kind.name))?;
            if needs.required() == Some(kind) {
                self.require(kind.name)?;
            }
        }
        Ok(())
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

    /// Adds the objects of a listing, unless it was asked for before.
    pub fn read(&mut self, listing: Listing) -> Result<(), InputError> {
        if !self.asked.insert(listing.clone()) {
            return Ok(());
        }
        match self.list(&listing)? {
            List::Whole(objects) => {
                self.dump.absorb(*objects);
                self.dump.mark_listed(&listing.group, &listing.kind);
            }
            List::Refused(refusal) => self.leave_unread(listing, refusal),
        }
        Ok(())
    }

    fn leave_unread(&mut self, listing: Listing, refusal: Refusal) {
        self.dump.mark_unread(&listing.group, &listing.kind);
        if self.unread.iter().all(|unread| unread.listing != listing) {
            self.unread.push(Unread { listing, refusal });
        }
    }
}

/// Gives the cluster's own reason for each kind that went unjudged because it was not shown.
pub fn explain(unjudged: &mut [Unjudged], unread: &[Unread]) {
    for lacked in unjudged {
        if let Some(unread) = unread.iter().find(|unread| unread.listing.kind == lacked.subject) {
            (lacked.reason, lacked.remedy) = (unread.why(), None);
        }
    }
}
