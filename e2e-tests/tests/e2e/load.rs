//! Controllers race on the same pools while the webhook is killed and started again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use futures::future::join_all;
use kube::Api;
use kube::api::Patch;
use rstest::rstest;
use serde_json::json;
use statusguard::pool::MachineConfigPool;
use statusguard_e2e::{Backend, Cluster, Webhook, wait_until};
use statusguard_kube::StrictWriter;
use statusguard_testkit::fixtures::{ADMIN, controller_of, pool};
use statusguard_testkit::needs;

const POOLS: [&str; 2] = ["worker", "infra"];
const CONTROLLERS: usize = 6;
/// Each phase lasts for this many good writes, and a tenth as many bad ones.
const WRITES_PER_PHASE: usize = 100;
/// Up, being killed, down, being started, up, and over.
const UP: [usize; 2] = [0, 4];
const DOWN: usize = 2;
const OVER: usize = 5;

#[derive(Default)]
struct Tally {
    phase: AtomicUsize,
    acknowledged: [AtomicUsize; 2],
    conflicts: AtomicUsize,
    bad_writes: AtomicUsize,
}

impl Tally {
    fn good_writes(&self) -> usize {
        self.acknowledged.iter().map(|count| count.load(SeqCst)).sum()
    }

    fn run_phase(&self, phase: usize) {
        self.phase.store(phase, SeqCst);
        let (good, bad) = (self.good_writes(), self.bad_writes.load(SeqCst));
        wait_until("the phase has had its writes", || {
            self.good_writes() >= good + WRITES_PER_PHASE
                && self.bad_writes.load(SeqCst) >= bad + WRITES_PER_PHASE / 10
        });
    }
}

/// Adds one to a counter in the status by read, modify and write, so a lost write shows in the sum.
async fn controller(api: Api<MachineConfigPool>, which: usize, tally: &Tally) {
    let writer = StrictWriter::new(api.clone());
    while tally.phase.load(SeqCst) != OVER {
        let mut pool = api.get(POOLS[which]).await.unwrap();
        let status = pool.status.as_mut().unwrap();
        status.observed_generation = status.observed_generation.map(|count| count + 1);
        status.counts.degraded = (status.counts.degraded + 1) % 6;
        match writer.replace(&pool).await {
            Ok(_) => tally.acknowledged[which].fetch_add(1, SeqCst),
            Err(error) if error.code() == Some(409) => tally.conflicts.fetch_add(1, SeqCst),
            Err(error) => panic!("a good write was refused: {error:?}"),
        };
    }
}

/// How many bad writes were denied and passed, by phase, of those that lay within one phase.
async fn careless_admin(
    api: Api<MachineConfigPool>,
    tally: &Tally,
) -> BTreeMap<(usize, bool), usize> {
    let (patch, mut outcomes) =
        (Patch::Merge(json!({"status": {"readyMachineCount": 2}})), BTreeMap::new());
    while let phase @ ..OVER = tally.phase.load(SeqCst) {
        let result = api.patch(POOLS[0], &Default::default(), &patch).await;
        let is_denied = result.is_err();
        assert!(result.err().is_none_or(|error| error.to_string().contains("[status-via-main]")));
        if tally.phase.load(SeqCst) == phase {
            *outcomes.entry((phase, is_denied)).or_default() += 1;
            tally.bad_writes.fetch_add(1, SeqCst);
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    outcomes
}

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
#[tokio::test]
async fn no_good_write_is_denied_or_lost_and_no_bad_one_passes(#[case] backend: Backend) {
    let (cluster, mut webhook) =
        (Cluster::start(), Webhook::start(backend, json!({"enforceOnControllers": true})));
    cluster.register(&webhook);
    POOLS.into_iter().for_each(|name| cluster.store(&pool(name)));
    let api = Api::all(cluster.client(controller_of("MachineConfigPool")).await);
    let (admin, tally) =
        (Api::all(cluster.client(ADMIN).await), std::sync::Arc::new(Tally::default()));

    let chaos = tokio::task::spawn_blocking({
        let tally = tally.clone();
        move || {
            tally.run_phase(UP[0]);
            tally.phase.store(UP[0] + 1, SeqCst);
            webhook.kill();
            tally.run_phase(DOWN);
            tally.phase.store(DOWN + 1, SeqCst);
            webhook.restart();
            tally.run_phase(UP[1]);
            tally.phase.store(OVER, SeqCst);
            webhook
        }
    });
    let controllers =
        join_all((0..CONTROLLERS).map(|n| controller(api.clone(), n % POOLS.len(), &tally)));
    let all = async { tokio::join!(careless_admin(admin, &tally), controllers, chaos) };
    let (bad, _, webhook) = tokio::time::timeout(Duration::from_secs(300), all).await.unwrap();
    webhook.unwrap();

    println!(
        "{} good writes, {:?} conflicts; bad writes by phase and denial: {bad:?}",
        tally.good_writes(),
        tally.conflicts
    );
    assert!(
        UP.iter()
            .all(|phase| bad.contains_key(&(*phase, true)) && !bad.contains_key(&(*phase, false)))
    );
    assert!(bad.contains_key(&(DOWN, false)) && !bad.contains_key(&(DOWN, true)));
    assert!(tally.conflicts.load(SeqCst) > 0, "the controllers never raced");
    for (name, acknowledged) in POOLS.iter().zip(&tally.acknowledged) {
        let status = api.get(name).await.unwrap().status.unwrap();
        assert_eq!(status.observed_generation, Some(1 + acknowledged.load(SeqCst) as i64));
    }
}
