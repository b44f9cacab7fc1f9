//! `docs/other-kinds.md`, as a new user follows it.

use serde_json::json;
use statusguard_e2e::{Backend, wait_until};
use statusguard_testkit::other_kinds::built_in;
use statusguard_testkit::{markdown, merged, parse_yaml};

use super::{Deployed, probe};
use crate::manual::{kubewarden_crds, run_page};

const PAGE: &str = "docs/other-kinds.md";

#[test]
fn finding_lost_writes_and_narrowing_the_policy() {
    let deployed = Deployed::start(Backend::Host);
    let cluster = &deployed.cluster;
    cluster.install(&kubewarden_crds());
    run_page(cluster, PAGE);

    let is_judged = |object| {
        let output = cluster.kubectl("create --dry-run=server").manifest(object).succeed();
        output.stderr.contains("[status-on-create]")
    };
    let service = built_in("Service");
    let (service, deployment) =
        (merged(service.manifest("new"), json!({"status": service.status})), probe());
    assert!(is_judged(&service));
    let blocks = markdown::blocks(PAGE.as_ref());
    let narrower = blocks.iter().find(|block| block.language == "yaml").unwrap();
    deployed.configure(parse_yaml(&narrower.text).remove(0));
    wait_until("the core group is left out", || !is_judged(&service));
    assert!(is_judged(&deployment));
}
