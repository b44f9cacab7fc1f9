//! A dump that is saved from a cluster knows what the cluster showed, and what it refused.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::preflight::{pod, ready_cluster};

use super::kubeconfig;
use super::mock::{Mock, answer, page, status};
use crate::repository::Repository;

/// A ready cluster with a pod and a proxy, and with this answer for its budgets.
fn cluster(budgets: String) -> Mock {
    let proxy = json!({"apiVersion": "config.openshift.io/v1", "kind": "Proxy", "metadata": {"name": "cluster"}});
    let objects = Vec::from_iter(ready_cluster().into_iter().chain([pod("shop", "db"), proxy]));
    let version = json!({"groupVersion": "config.openshift.io/v1", "version": "v1"});
    let groups = json!({"groups": [{"name": "config.openshift.io", "versions": [version]}]});
    let proxies = json!({"name": "proxies", "singularName": "", "kind": "Proxy", "namespaced": false, "verbs": ["list"]});
    let kinds = json!({"groupVersion": "config.openshift.io/v1", "resources": [proxies]});
    Mock::cluster_but(move |path| {
        let plural = path.split('?').next()?.rsplit('/').next()?.replace("proxies", "proxys");
        let is_asked = |it: &&Value| {
            format!("{}s", it["kind"].as_str().unwrap()).eq_ignore_ascii_case(&plural)
        };
        Some(match &*plural {
            "apis" => answer(200, "", &groups.to_string()),
            "v1" => answer(200, "", &kinds.to_string()),
            "machineconfigs" => status(403, "Forbidden"),
            "poddisruptionbudgets" => budgets.clone(),
            _ => page(&Vec::from_iter(objects.iter().filter(is_asked).cloned()), ""),
        })
    })
}

fn dumped(server: &Mock) -> Repository {
    let config = kubeconfig(json!({"server": server.url()}), json!({}));
    let repository = Repository::with(&[("config", &config.to_string())]);
    let ran = repository.run("dump --kubeconfig config -o dump.json");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    repository
}

#[rstest]
#[case::empty(page(&[], ""), 0, "Ready")]
#[case::forbidden(status(403, "Forbidden"), 2, "you may not list poddisruptionbudgets")]
fn it_answers_as_the_cluster_does(#[case] budgets: String, #[case] exit: i32, #[case] says: &str) {
    let server = cluster(budgets);
    let repository = dumped(&server);
    assert!(server.paths().iter().any(|path| path.ends_with("/proxies")));
    let [live, saved] = ["--live --kubeconfig config", "dump.json"]
        .map(|cluster| repository.run(&format!("preflight {cluster}")));
    assert!(saved.stdout.contains(says), "{}", saved.stdout);
    assert_eq!((saved.code, saved.stdout), (exit, live.stdout));
}

#[test]
fn what_was_taken_out_of_it_is_missed() {
    let repository = dumped(&cluster(page(&[], "")));
    let path = repository.path().join("dump.json");
    let text = std::fs::read_to_string(&path).unwrap();
    let kept = text.lines().filter(|line| !line.contains("nodeName"));
    std::fs::write(path, String::from_iter(kept)).unwrap();
    let ran = repository.run("preflight dump.json");
    assert!(ran.code == 2 && ran.stdout.contains("now has fewer"), "{}", ran.stdout);
}
