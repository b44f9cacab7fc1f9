//! `--live`: a cluster as one more source of a dump. It sends only GET requests.

mod args;
mod kubeconfig;
mod progress;
mod server;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use statusguard_offline::{Dump, DumpKind, InputError, Source};

pub use args::LiveArgs;
use progress::Progress;
pub use server::Refusal;
use server::Server;

/// What reports call the file that a live object is in.
const SOURCE_NAME: &str = "<cluster>";
const PAGE: usize = 500;
/// A rendered MachineConfig, or a CRD, can take most of a megabyte.
const PAGE_OF_LARGE: usize = 50;
const NOT_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Some objects of one kind.
#[derive(Clone)]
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

    /// Such as `machineconfigpools.machineconfiguration.openshift.io in namespace apps`.
    fn title(&self) -> String {
        let group = if self.group.is_empty() { String::new() } else { format!(".{}", self.group) };
        let namespace = self.namespace.as_ref().map(|name| format!(" in namespace {name}"));
        format!("{}{group}{}", self.plural, namespace.unwrap_or_default())
    }

    fn first_page(&self) -> String {
        let mut path = api_path(&self.group, &self.version);
        if let Some(namespace) = &self.namespace {
            path += &format!("/namespaces/{}", encoded(namespace));
        }
        let is_large = matches!(self.kind.as_str(), "MachineConfig" | "CustomResourceDefinition");
        path += &format!(
            "/{}?limit={}",
            encoded(&self.plural),
            if is_large { PAGE_OF_LARGE } else { PAGE }
        );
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

fn encoded(text: &str) -> PercentEncode<'_> {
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
    pub fn connect(args: &LiveArgs) -> Result<Self, InputError> {
        let (server, progress) = (Server::new(args)?, Progress::start());
        Ok(Self { server, progress, dump: Dump::default(), unread: Vec::new() })
    }

    /// Adds every object of each [`DumpKind`] with one of these names.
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
