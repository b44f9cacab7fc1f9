//! `docs/other-kinds.md`, as a new user follows it.

use serde_json::{Value, json};
use statusguard_e2e::{Backend, Deployment, wait_until};
use statusguard_testkit::other_kinds::{custom, custom_crd};

use super::Deployed;
use crate::manual::{kubewarden_crds, run_page};

const PAGE: &str = "docs/other-kinds.md";

#[test]
fn finding_lost_writes_in_the_groups_of_every_crd() {
    let deployed = Deployed::start(Backend::Host);
    let cluster = &deployed.cluster;
    cluster.install(&[kubewarden_crds(), vec![custom_crd("Widget")]].concat());
    run_page(cluster, PAGE);

    let mut widget = custom("Widget").manifest("new");
    widget["status"] = custom("Widget").status;
    let is_judged = || {
        let output = cluster.kubectl("create --dry-run=server").manifest(&widget).succeed();
        output.stderr.contains("[status-on-create]")
    };
    let route_as = |policy: &Value| deployed.configure(json!({"rules": policy["spec"]["rules"]}));
    route_as(&Deployment::render("deploy/other-kinds").policies()[0]);
    wait_until("only built-in kinds are judged", || !is_judged());
    route_as(&cluster.kubectl("get clusteradmissionpolicy statusguard-other-kinds").json());
    wait_until("the groups that the page applied are judged", is_judged);
}
