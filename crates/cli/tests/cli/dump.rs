//! `dump`: a redacted dump gives the answers of the plain one, and holds no secret.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use fancy_regex::Regex;
use rstest::rstest;
use serde::Deserialize;
use serde_json::{Value, json};
use statusguard_testkit::configs::{self, config, file, files, ignition};
use statusguard_testkit::fixtures::{kubevirt, node};
use statusguard_testkit::preflight::{pod, ready_cluster};
use statusguard_testkit::{merged, root, scenes};

use crate::repository::Repository;
use crate::run;

const DUMP: &str = "dump.yaml";
const MARK: &str = "MARKED";

fn list(objects: impl IntoIterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(objects)}).to_string()
}

/// The exit code and the report, but for the lines.
fn answer(repository: &Repository, args: &[String]) -> (i32, String) {
    let ran = run(repository.command("").args(args).arg("--format=json"));
    let lines = Regex::new(r#"(?<=dump\.yaml:)\d+|(?<="line": )\d+"#).unwrap();
    (ran.code, lines.replace_all(&ran.stdout, "").into())
}

/// Runs each command before and after `dump.yaml` is redacted, and describes what differs.
fn differences(files: &[(&str, &str)], commands: &[Vec<String>]) -> Option<String> {
    let repository = Repository::with(files);
    let answers = || Vec::from_iter(commands.iter().map(|args| answer(&repository, args)));
    let plain = answers();
    let has_settings = files.iter().any(|(name, _)| *name == "settings.json");
    let settings = if has_settings { "--settings settings.json" } else { "" };
    let dumped = repository.run(&format!("dump {DUMP} -o redacted {settings}"));
    if dumped.code != 0 {
        return plain.iter().any(|(code, _)| *code != 2).then_some(dumped.stderr);
    }
    std::fs::rename(repository.path().join("redacted"), repository.path().join(DUMP)).unwrap();
    let mut pairs = plain.into_iter().zip(answers()).zip(commands);
    let (((code, plain), (other_code, redacted)), args) = pairs.find(|((a, b), _)| a != b)?;
    let line = plain.lines().zip(redacted.lines()).find(|(plain, redacted)| plain != redacted);
    Some(format!("{}: exit {code} and {other_code}: {line:?}", args[0]))
}

fn words(args: &str) -> Vec<String> {
    args.split(' ').map(str::to_owned).collect()
}

#[track_caller]
fn assert_none(differences: impl Iterator<Item = (String, Option<String>)>) {
    let all = Vec::from_iter(differences);
    let found = all.iter().filter_map(|(name, found)| Some(format!("{name}: {}", found.as_ref()?)));
    let found = Vec::from_iter(found);
    assert!(!all.is_empty() && found.is_empty(), "{}", found.join("\n"));
}

#[derive(Deserialize)]
struct Case {
    files: BTreeMap<String, String>,
    args: Vec<String>,
}

#[rstest]
fn every_case_gives_the_same_answer(#[values("check", "plan", "preflight", "fault")] table: &str) {
    let text = std::fs::read_to_string(root().join(format!("e2e-tests/{table}-cases.json")));
    let text = text.unwrap().replace("live.yaml", DUMP);
    let cases: BTreeMap<String, Case> = serde_json::from_str(&text).unwrap();
    let with_dumps = cases.into_iter().filter(|(_, case)| case.files.contains_key(DUMP));
    assert_none(with_dumps.map(|(name, Case { files, args })| {
        let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
        (name, differences(&files, &[args]))
    }));
}

#[rstest]
fn every_scene_gives_the_same_answers(
    #[values(scenes::of_openshift, scenes::of_repairs, scenes::of_sources, scenes::of_other_kinds)]
    scenes: fn() -> Vec<scenes::Scene>,
) {
    assert_none(scenes().into_iter().map(|scenes::Scene { case, cluster, .. }| {
        let request = &case.review["request"];
        let (object, flag) = match &request["object"] {
            Value::Null => (&request["oldObject"], "--delete"),
            object => (object, "--apply"),
        };
        let commands = [
            "review request.json --old dump.yaml",
            "check new.json --old dump.yaml",
            &format!("plan dump.yaml {flag} new.json"),
            "preflight dump.yaml",
        ];
        let files = [
            (DUMP, &*list(cluster)),
            ("new.json", &object.to_string()),
            ("request.json", &case.review.to_string()),
            ("settings.json", &case.settings.to_string()),
        ];
        let commands = commands.map(|args| words(&format!("{args} --settings settings.json")));
        (case.name.clone(), differences(&files, &commands))
    }));
}

fn stored(object: Value) -> Value {
    merged(object, json!({"metadata": {"uid": "1", "resourceVersion": "1"}}))
}

/// The digest of what the operator refuses is refused too, and no other is.
#[test]
fn stored_configs_keep_their_faults() {
    let unit = |contents| json!({"systemd": {"units": [{"name": "kubelet.service", "contents": contents}]}});
    let more = [
        files(json!([file("/etc/kubernetes/kubelet.conf", "{}")])),
        files(json!([file("/etc/containers/policy.json", "{")])),
        files(
            json!([{"path": "/etc/a", "contents": {"source": "data:,a", "compression": "gzip"}}]),
        ),
        ignition(unit("[Service]\nExecStart=/bin/true")),
        ignition(unit("[Service]\nExecStart=/usr/bin/kubelet")),
    ];
    let objects = configs::recorded().into_iter().map(|recorded| recorded.object);
    let objects = objects.chain(more.map(|spec| config("", "worker", spec))).enumerate();
    let named = objects.map(|(n, it)| merged(it, json!({"metadata": {"name": format!("{n:04}")}})));
    let repository = Repository::with(&[(DUMP, &list(named.map(stored)))]);
    assert_eq!(repository.run("dump dump.yaml -o redacted.json").code, 0);
    let [plain, redacted] = [DUMP, "redacted.json"].map(|file| {
        let report = repository.run(&format!("check {file} --release 4.20 --format json")).json();
        let findings = report["objects"].as_array().unwrap().iter().flat_map(|object| {
            let findings = object["findings"].as_array().unwrap().iter();
            findings.map(|it| format!("{} {} {}", object["name"], it["rule"], it["path"]))
        });
        std::collections::BTreeSet::from_iter(findings)
    });
    assert!(plain.iter().any(|finding| finding.contains("config-fatal")));
    assert_eq!(Vec::from_iter(plain.symmetric_difference(&redacted)), Vec::<&String>::new());
}

fn secret_config() -> Value {
    let mut spec = ignition(json!({
        "ignition": {"proxy": {"httpsProxy": "http://u:MARKED@proxy.example"}},
        "passwd": {"users": [{"name": "core", "passwordHash": "MARKED", "sshAuthorizedKeys": ["MARKED"]}]},
        "storage": {
            "files": [
                {"path": "/var/lib/kubelet/config.json", "contents": {"source": "data:,MARKED"}},
                {"path": "/etc/a", "Contents": {"Source": "data:,MARKED", "inline": "MARKED"}},
            ],
            "luks": [{"name": "a", "device": "/dev/a", "keyFile": {
                "source": "https://keys.example/MARKED",
                "httpHeaders": [{"name": "Authorization", "value": "MARKED"}],
            }}],
        },
        "systemd": {"units": [{
            "name": "a.service",
            "contents": "[Service]\nExecStart=/bin/a MARKED",
            "dropins": [{"name": "a.conf", "contents": "[Service]\nEnvironment=A=MARKED"}],
        }]},
    }));
    spec["kernelArguments"] =
        json!(["nosmt iscsi_password=MARKED", "netroot=iscsi:u:MARKED@a::::b"]);
    config("50-secret", "worker", spec)
}

fn secret_objects() -> Vec<Value> {
    let object = |api_version: &str, kind: &str, name: &str, rest: Value| {
        merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), rest)
    };
    let (openshift, machines) = ("config.openshift.io/v1", "machineconfiguration.openshift.io/v1");
    let url = "https://u:MARKED@a.example";
    let container = json!({"name": "a", "args": [MARK], "env": [{"name": "A", "value": MARK}]});
    let cloud_init = json!({"volumes": [{"cloudInitNoCloud": {"userData": MARK}}]});
    let kubelet = json!({"staticPodURL": "https://a.example?key=MARKED", "staticPodURLHeader": {"A": [MARK]}});
    let reason =
        json!({"machineconfiguration.openshift.io/reason": "cannot decode \"data:,MARKED\""});
    let unreachable =
        json!([{"type": "Degraded", "status": "False", "message": format!("no way to {url}")}]);
    let objects = [
        secret_config(),
        merged(pod("shop", "a"), json!({"spec": {"containers": [container]}})),
        merged(kubevirt("VirtualMachine"), json!({"spec": {"template": {"spec": cloud_init}}})),
        merged(kubevirt("VirtualMachineInstance"), json!({"spec": cloud_init})),
        merged(node("a", &["worker"]), json!({"metadata": {"annotations": reason}})),
        object("v1", "Secret", "pull-secret", json!({"data": {".dockerconfigjson": MARK}})),
        object("v1", "Secret", "a", json!({"stringData": {"a": MARK}})),
        object("v1", "ConfigMap", "cloud-provider-config", json!({"data": {"config": MARK}})),
        object(
            "v1",
            "PersistentVolume",
            "a",
            json!({"spec": {"csi": {"volumeAttributes": {"a": MARK}}}}),
        ),
        object(
            openshift,
            "Proxy",
            "cluster",
            json!({"spec": {"httpProxy": url}, "status": {"httpProxy": url}}),
        ),
        object(openshift, "ClusterOperator", "a", json!({"status": {"conditions": unreachable}})),
        object(
            openshift,
            "ImageTagMirrorSet",
            "a",
            json!({"spec": {"imageTagMirrors": [{"source": "a.example", "mirrors": ["u:MARKED@b.example"]}]}}),
        ),
        object(machines, "KubeletConfig", "a", json!({"spec": {"kubeletConfig": kubelet}})),
        object(
            machines,
            "ControllerConfig",
            "a",
            json!({"spec": {"internalRegistryPullSecret": MARK}}),
        ),
    ];
    let annotated = objects.map(|object| {
        let applied = object.to_string();
        let annotations =
            json!({"a": MARK, "kubectl.kubernetes.io/last-applied-configuration": applied});
        stored(merged(object, json!({"metadata": {"annotations": annotations}})))
    });
    annotated.into()
}

#[test]
fn no_marked_secret_survives_and_only_the_owner_can_read_the_rest() {
    let objects = secret_objects();
    let repository = Repository::with(&[(DUMP, &list(objects.clone())), ("out.json", "earlier")]);
    assert_eq!(repository.run("dump dump.yaml -o out.json").code, 0);
    let path = repository.path().join("out.json");
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(Vec::from_iter(text.lines().filter(|line| line.contains(MARK))), [""; 0]);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    // The other Secret is left out, and the record is added.
    let written: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(written["items"].as_array().unwrap().len(), objects.len());
    assert_eq!(repository.run("dump out.json -o again.json").code, 0);
    assert_eq!(std::fs::read_to_string(repository.path().join("again.json")).unwrap(), text);
}

#[rstest]
#[case::the_same("MARKED", 0)]
#[case::edited("OTHER", 1)]
fn a_manifest_is_compared_with_the_digests(#[case] text: &str, #[case] exit: i32) {
    let unit = |text| json!({"systemd": {"units": [{"name": "a.service", "contents": format!("# {text}")}]}});
    let [old, new] = [MARK, text].map(|text| config("50-a", "worker", ignition(unit(text))));
    let cluster = scenes::named("config-created").cluster.into_iter().chain([stored(old)]);
    let files = [(DUMP, &*list(cluster)), ("new.json", &new.to_string())];
    let repository = Repository::with(&files);
    assert_eq!(repository.run("dump dump.yaml -o out.json").code, 0);
    let [plain, redacted] = [DUMP, "out.json"].map(|dump| {
        repository.run(&format!("plan {dump} --apply new.json --fail-on-reboot --format json"))
    });
    assert_eq!((redacted.code, &redacted.json()["change"]), (exit, &plain.json()["change"]));
}

/// The table of kinds reads these of the stored object, and does not only compare them.
#[rstest]
#[case::proxy("config.openshift.io/v1", "Proxy", "cluster", json!({"spec": {"httpProxy": "http://u:p@a.example", "noProxy": "a,b"}}), json!({"spec": {"noProxy": "b,a"}}))]
#[case::masters("machine.openshift.io/v1", "ControlPlaneMachineSet", "cluster", json!({"spec": {"state": "Active", "template": {"a": "b"}}}), json!({"spec": {"template": {"a": "c"}}}))]
#[case::tuned("tuned.openshift.io/v1", "Tuned", "a", json!({"spec": {"profile": [{"name": "a", "data": "[bootloader]\ncmdline=a"}]}}), json!({"spec": {"profile": []}}))]
#[case::hosted("v1", "ConfigMap", "a", json!({"data": {"config": config("a", "worker", json!({})).to_string()}}), json!({"data": {"config": config("b", "worker", json!({})).to_string()}}))]
fn other_kinds_plan_the_same(
    #[case] api_version: &str,
    #[case] kind: &str,
    #[case] name: &str,
    #[case] old: Value,
    #[case] new: Value,
) {
    let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    let cluster = ready_cluster().into_iter().chain([stored(merged(object.clone(), old))]);
    let files = [(DUMP, &*list(cluster)), ("new.json", &merged(object, new).to_string())];
    let commands = [words("plan dump.yaml --apply new.json --fail-on-reboot")];
    assert_eq!(differences(&files, &commands), None);
}

#[test]
fn a_must_gathers_pods_stay_partial() {
    let repository = Repository::with(&[
        (
            "gather/cluster.json",
            &list(ready_cluster().into_iter().filter(|it| it["kind"] != "Pod")),
        ),
        ("gather/namespaces/shop/pods.json", &list([pod("shop", "db")])),
    ]);
    let dumped = repository.run("dump gather -o out.json");
    assert_eq!(dumped.code, 0, "{}", dumped.stderr);
    let [plain, redacted] =
        ["gather", "out.json"].map(|dump| repository.run(&format!("preflight {dump}")));
    assert!(plain.stdout.contains("must-gather"), "{}", plain.stdout);
    assert_eq!((redacted.code, redacted.stdout), (plain.code, plain.stdout));
}

#[rstest]
#[case::over_its_input("dump.yaml -o dump.yaml", "part of the input")]
#[case::into_its_input(". -o broken.yaml", "part of the input")]
#[case::over_a_folder("dump.yaml -o folder", "no ordinary file")]
#[case::to_nowhere("dump.yaml -o missing/out.json", "cannot be written")]
#[case::from_a_broken_file("dump.yaml broken.yaml -o out.json", "broken.yaml:")]
#[case::from_nothing_of_ours("folder -o out.json", "has no object that statusguard reads")]
fn a_failure_writes_nothing(#[case] args: &str, #[case] cause: &str) {
    let cluster = list(ready_cluster());
    let files = [(DUMP, &*cluster), ("broken.yaml", "a: ["), ("folder/a.txt", "")];
    let repository = Repository::with(&files);
    repository.run(&format!("dump {args}")).assert_failed_with(cause);
    assert_eq!(std::fs::read_dir(repository.path()).unwrap().count(), files.len());
    assert_eq!(std::fs::read_to_string(repository.path().join(DUMP)).unwrap(), cluster);
}

#[test]
fn a_later_format_is_refused() {
    let record = json!({"apiVersion": "statusguard/v2", "kind": "DumpRecord"});
    let repository =
        Repository::with(&[(DUMP, &list(ready_cluster().into_iter().chain([record])))]);
    repository.run("preflight dump.yaml").assert_failed_with("update statusguard");
}
