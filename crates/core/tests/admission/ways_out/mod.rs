//! `docs/ways-out.md`, step by step: each denying rule's harm is forced through, and every write
//! that leads out of it passes.

mod configs;
mod pool_sources;
mod pools;
mod registries;
mod status;
mod version;

use serde_json::Value;
use statusguard_core::{Level, Reads, Rule};
use statusguard_testkit::fixtures;
use statusguard_testkit::{Write, root, scenes};

use crate::cluster::FakeCluster;
use crate::outcome;

type Way = (Rule, fn(Walk) -> Walk);

fn ways() -> Vec<Way> {
    [status::WAYS, pools::WAYS, version::WAYS, configs::WAYS, pool_sources::WAYS, registries::WAYS]
        .concat()
}

/// A cluster, as one write after another changes it.
struct Walk {
    rule: Rule,
    cluster: FakeCluster,
}

impl Walk {
    fn on(self, release: &str) -> Self {
        let cluster = FakeCluster::of(scenes::cluster_on(release)).with(fixtures::version());
        Self { cluster, ..self }
    }

    fn patch(&self, name: &str, patch: Value) -> Write {
        Write::patch(self.cluster.object(name), patch)
    }

    fn delete(&self, name: &str) -> Write {
        Write::delete(self.cluster.object(name))
    }

    /// The rule denies the write, and it is not made.
    #[track_caller]
    fn refuses(self, write: impl FnOnce(&Self) -> Write) -> Self {
        let verdict = self.cluster.verdict(&write(&self));
        assert!(outcome(&verdict).deny.contains(self.rule.id()), "{}: {verdict:#?}", self.rule);
        self
    }

    /// The rule denies the write, and someone breaks the glass.
    #[track_caller]
    fn forces(self, write: impl FnOnce(&Self) -> Write) -> Self {
        let write = write(&self);
        self.refuses(|_| write.clone()).meanwhile(|cluster| cluster.after(&write).rendered())
    }

    /// A step of the way out.
    #[track_caller]
    fn passes(self, write: impl FnOnce(&Self) -> Write) -> Self {
        let write = write(&self);
        let verdict = self.cluster.verdict(&write);
        assert!(verdict.allowed, "{}: {verdict:#?}", self.rule);
        self.meanwhile(|cluster| cluster.after(&write))
    }

    /// What the controllers and the nodes do.
    fn meanwhile(self, change: impl FnOnce(FakeCluster) -> FakeCluster) -> Self {
        Self { cluster: change(self.cluster), ..self }
    }
}

#[test]
fn each_step_of_each_way_out_passes() {
    for (rule, way) in ways() {
        way(Walk { rule, cluster: FakeCluster::default() }.on("4.18.5"));
    }
}

#[test]
fn every_rule_that_denies_a_write_has_a_way_out_here_and_in_the_manual() {
    let page = std::fs::read_to_string(root().join("docs/ways-out.md")).unwrap();
    let judges_writes =
        |rule: &&Rule| matches!(rule.info().reads, Reads::Request | Reads::OtherObjects);
    for rule in
        Rule::ALL.iter().filter(judges_writes).filter(|rule| rule.default_level() == Level::Deny)
    {
        assert!(ways().iter().any(|(walked, _)| walked == rule), "{rule} has no test");
        assert!(page.contains(&format!("| `{rule}` |")), "{rule} has no row");
    }
}
