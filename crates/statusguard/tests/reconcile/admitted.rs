//! Whatever a reconciliation rule computes, the policy admits with no finding.

use k8s_openapi::api::core::v1::Node;
use proptest::prelude::*;
use proptest::sample::Index;
use serde::Serialize;
use serde_json::{Value, json};
use statusguard::kubevirt::KubeVirt;
use statusguard::operator::{ClusterOperator, Dialect, Operator};
use statusguard::pool::{Configuration, Fleet, MachineConfigPool, NodeState};
use statusguard::version::{ClusterVersion, Progress, Release, VersionSync};
use statusguard_core::review_payload;
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::fixtures::{self, daemon_report};
use statusguard_testkit::{Write, merged};

use crate::{at, nodes, pool, typed};

#[track_caller]
fn assert_admitted(write: Write) {
    let verdict = review_payload(&write.payload(), None);
    assert_eq!(verdict.findings, [], "{:#}", write.request);
}

/// Changes the object's status, and asserts that the policy admits the write.
#[track_caller]
fn report<T: Serialize>(object: &mut T, change: impl FnOnce(&mut T)) {
    let stored = json!(object);
    change(object);
    assert_admitted(Write::put(stored, json!(object)).as_status_report());
}

#[derive(Clone, Debug)]
enum Event {
    Sync,
    Retarget(u8),
    SetPaused(bool),
    Drains(Index),
    Finishes(Index),
    Fails(Index),
    SetCordoned(Index, bool),
}

struct World {
    pool: MachineConfigPool,
    nodes: Vec<Node>,
    clock: i64,
}

impl World {
    fn patch(&mut self, index: usize, patch: Value) {
        self.nodes[index] = typed(merged(json!(self.nodes[index]), patch));
    }

    fn finish(&mut self, index: usize) {
        let desired = NodeState::of(&self.nodes[index]).desired_config().to_owned();
        self.patch(index, daemon_report(&[("currentConfig", &desired), ("state", "Done")]));
        self.patch(index, json!({"spec": {"unschedulable": false}}));
    }

    /// By the daemons' own account, not by the rules under test.
    fn down(&self) -> usize {
        let is_down = |node: &&Node| {
            let state = NodeState::of(node);
            let is_cordoned =
                node.spec.as_ref().is_some_and(|spec| spec.unschedulable == Some(true));
            let is_moving = state.current_config() != state.desired_config();
            is_cordoned || (is_moving && !state.is_degraded())
        };
        self.nodes.iter().filter(is_down).count()
    }

    fn sync(&mut self, limit: usize) {
        self.clock += 1;
        let (pool, nodes) = (self.pool.clone(), self.nodes.clone());
        let fleet = Fleet::new([&pool], &nodes).unwrap();
        report(&mut self.pool, |next| next.status = fleet.status(&pool, &at(self.clock)).unwrap());
        let down_before = self.down();
        for (name, patch) in fleet.rollout(&pool).unwrap().patches() {
            assert!(!pool.is_paused());
            self.patch(name[1..].parse().unwrap(), patch);
        }
        assert!(self.down() <= limit.max(down_before), "{} down of {limit}", self.down());
    }

    fn happen(&mut self, event: Event, limit: usize) {
        let count = self.nodes.len();
        match event {
            Event::Sync => self.sync(limit),
            Event::Retarget(n) => {
                if let Some(next) =
                    self.pool.retargeted(&Configuration::new(format!("r{n}"), ["00-base"]))
                {
                    assert_admitted(
                        Write::put(json!(self.pool), json!(next)).by_controller().enforced(),
                    );
                    self.pool = next;
                }
            }
            Event::SetPaused(paused) => self.pool.spec.paused = Some(paused),
            Event::Drains(node) => {
                self.patch(node.index(count), daemon_report(&[("state", "Working")]))
            }
            Event::Finishes(node) => self.finish(node.index(count)),
            Event::Fails(node) => {
                self.patch(node.index(count), daemon_report(&[("state", "Degraded")]))
            }
            Event::SetCordoned(node, on) => {
                self.patch(node.index(count), json!({"spec": {"unschedulable": on}}))
            }
        }
    }
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        5 => Just(Event::Sync),
        1 => (0..3u8).prop_map(Event::Retarget),
        1 => prop::bool::weighted(0.3).prop_map(Event::SetPaused),
        1 => any::<Index>().prop_map(Event::Drains),
        5 => any::<Index>().prop_map(Event::Finishes),
        1 => any::<Index>().prop_map(Event::Fails),
        1 => any::<(Index, bool)>().prop_map(|(node, on)| Event::SetCordoned(node, on)),
    ]
}

/// A few releases, some known only in part and some sharing a version or an image.
fn release() -> impl Strategy<Value = Release> {
    let part = |known: &'static [&'static str]| prop::sample::select(known);
    (part(&["", "4.1.0", "4.1.1", "4.2.0"]), part(&["", "a", "b", "c", "d"]))
        .prop_map(|(v, i)| Release::new(v, i))
}

fn progress() -> impl Strategy<Value = Progress> {
    prop_oneof![
        Just(Progress::Applying),
        Just(Progress::Completed),
        release().prop_map(Progress::Accepted),
        release().prop_map(|release| Progress::Refused(release, "no".into())),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_rollout_is_admitted_keeps_its_limit_and_ends(
        size in 1..9usize,
        (number, is_percent) in prop_oneof![(0..5usize, Just(false)), (0..120usize, Just(true))],
        name in prop::sample::select(&["worker", "master", "infra"][..]),
        events in prop::collection::vec(event(), 0..40),
    ) {
        let (spec, limit) = match is_percent {
            true => (json!(format!("{number}%")), (number * size / 100).max(1)),
            false => (json!(number), number.max(1)),
        };
        let nodes = nodes(name, &",".repeat(size - 1));
        let mut world = World { pool: pool(name, json!({"maxUnavailable": spec})), nodes, clock: 0 };
        for event in events.into_iter().chain([Event::SetPaused(false)]) {
            world.happen(event, limit);
        }
        for _ in 0..=size.div_ceil(limit) {
            (0..size).for_each(|node| world.finish(node));
            world.sync(limit);
        }
        let status = world.pool.status.unwrap();
        prop_assert!(status.conditions.is_true("Updated"));
        prop_assert_eq!(status.configuration, world.pool.spec.configuration);
    }

    #[test]
    fn version_syncs_are_admitted(
        syncs in prop::collection::vec((release(), progress(), prop::option::of(release())), 1..25),
        limit in 0..9usize,
    ) {
        let mut object = ClusterVersion::new("version");
        for (second, (running, progress, requested)) in (0..).zip(syncs) {
            object.spec.desired_update = requested;
            let status = VersionSync::new(running, progress).with_history_limit(limit).status(&object, &at(second));
            report(&mut object, |object| object.status = Some(status));
            assert_admitted(Write::audit(merged(json!(object), json!({"spec": null}))));
        }
    }

    #[test]
    fn operator_syncs_are_admitted(syncs in prop::collection::vec((0..3u8, any::<bool>(), any::<[bool; 5]>()), 1..10)) {
        let mut object = ClusterOperator::new("machine-config");
        assert_admitted(Write::create(json!(object)).by_controller().enforced());
        for (second, (version, is_2019, failures)) in (0..).zip(syncs) {
            let dialect = if is_2019 { Dialect::Failing } else { Dialect::Degraded };
            let operator = Operator::new("machine-config", "mco", version.to_string()).with_dialect(dialect);
            report(&mut object, |object| object.status = Some(operator.starting(object, &at(second))));
            let mut outcome = operator.outcome();
            let mut steps = Operator::MACHINE_CONFIG_STEPS.iter().zip(failures);
            let _ = steps.try_for_each(|(step, fails)| outcome.record(step, if fails { Err("no") } else { Ok(()) }));
            let pools = [pool("worker", json!({}))];
            report(&mut object, |object| object.status = Some(operator.finished(object, &outcome, &pools, &at(second))));
        }
    }

    #[test]
    fn outdated_counts_are_admitted(counts in prop::collection::vec(0..3usize, 1..6)) {
        let mut object = merged(fixtures::kubevirt("KubeVirt"), json!({"status": {"phase": "Deployed"}}));
        for count in counts {
            if let Some(patch) = typed::<KubeVirt>(object.clone()).outdated_count_patch(count) {
                report(&mut object, |object| json_patch::patch(object, &patch).unwrap());
            }
            prop_assert_eq!(&object["status"]["outdatedVirtualMachineInstanceWorkloads"], &json!(count));
        }
    }
}
