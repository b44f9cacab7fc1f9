//! kwctl records the lookups of one request, and replays them with no cluster.
//! With `RECORD_SESSION` set, the test also writes `examples/session.yaml` anew.

use statusguard_e2e::Cluster;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::{markdown, needs, root, scenes};
use tempfile::TempDir;

use super::stage::Stage;

#[needs("kwctl")]
#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_commands_record_a_session_and_replay_it() {
    let (mut cluster, scene) = (Cluster::start(), scenes::named("node-joins-a-second-pool"));
    Stage::on(&cluster).await.set(&scene.cluster).await;
    let folder = TempDir::new().unwrap();
    let session = folder.path().join("session.yaml");
    let blocks = markdown::blocks("docs/lookups.md".as_ref());
    let command = |flag: &str| &blocks.iter().find(|block| block.text.contains(flag)).unwrap().text;
    let (record, replay) = (command("--record-host"), command("--replay-host"));
    let outcome = |cluster: &Cluster, script: &str| {
        let response = serde_json::from_str(&cluster.shell(script).succeed().stdout).unwrap();
        Outcome::of_response(&response)
    };
    let expected = scene.case.expected;
    assert_eq!(
        outcome(&cluster, &record.replace("session.yaml", session.to_str().unwrap())),
        expected
    );
    if std::env::var_os("RECORD_SESSION").is_some() {
        std::fs::copy(&session, root().join("examples/session.yaml")).unwrap();
    }
    cluster.stop_api_server();
    assert_eq!(
        outcome(&cluster, &replay.replace("examples/session.yaml", session.to_str().unwrap())),
        expected
    );
    assert_eq!(outcome(&cluster, replay), expected);
}
