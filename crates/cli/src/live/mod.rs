//! `--live`: a cluster as one more source of a dump. It sends only GET requests.

mod args;
mod connection;
mod discovery;
mod everything;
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
use statusguard_offline::{Dump, InputError, Needs};

pub use args::LiveArgs;
pub use listing::Listing;
use pages::List;
use progress::Progress;
use server::Server;

/// What reports call the file that a live object is in.
pub const SOURCE_NAME: &str = "<cluster>";

pub struct Cluster {
    server: Server,
    progress: Progress,
    asked: BTreeSet<Listing>,
    pub dump: Dump,
}

impl Cluster {
    pub fn connect(args: &LiveArgs, settings: &Settings) -> Result<Self, InputError> {
        Self::filling(Dump::under(settings), args)
    }

    pub fn filling(dump: Dump, args: &LiveArgs) -> Result<Self, InputError> {
        let server = Server::new(args)?;
        Ok(Self { server, progress: Progress::start(), asked: BTreeSet::new(), dump })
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
        match self.dump.unread().find(|unread| unread.kind == kind) {
            Some(unread) => {
                Err(self.server.error(format_args!("shows no {kind}: {}", unread.reason)))
            }
            None => Ok(()),
        }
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
            List::Refused(refusal) => self.dump.mark_unread(listing.refused(refusal)),
        }
        Ok(())
    }
}
