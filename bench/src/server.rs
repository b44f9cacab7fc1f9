//! Latency and throughput over loopback HTTP: the real policy-server, and OPA with `policy.rego`.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statusguard::Settings;
use statusguard_e2e::{Process, Served, free_port, policy_server, required_program, wait_until};
use statusguard_testkit::cases::{self, Outcome};
use statusguard_testkit::root;
use tempfile::TempDir;

use crate::connection::Connection;
use crate::{annotated_baseline, has_policy_server, percentile, table, workloads};

const OPA_PATH: &str = "/v0/data/statusguard/verdict";
/// These need what `policy.rego` leaves out: manifests, dry runs, removals and the limit's 32 bits.
const BEYOND_REGO: [&str; 5] = [
    "pool-max-unavailable-overflows",
    "pool-status-server-side-apply",
    "vm-export-edited-and-applied",
    "vm-gitops-dry-run",
    "vm-status-field-removed-by-hand",
];
const CONNECTIONS: usize = 4;
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_millis(400);

pub fn run() {
    if !has_policy_server() {
        return;
    }
    let (folder, port, opa_port) = (TempDir::new().unwrap(), free_port(), free_port());
    let mut policies = vec![Served::new("ours", json!({}))];
    policies.extend(["floor", "stock"].map(|name| annotated_baseline(name, folder.path())));
    let _policy_server = policy_server(&policies, port, None, None, folder.path());
    let (address, rego) =
        (format!("--addr=127.0.0.1:{opa_port}"), root().join("bench/policy.rego"));
    let args = [
        "run",
        "--server",
        "--skip-version-check",
        "--log-level=error",
        &address,
        rego.to_str().unwrap(),
    ];
    let _opa = Process::start(&required_program("opa"), args, folder.path());
    wait_until("OPA listens", || TcpStream::connect(("127.0.0.1", opa_port)).is_ok());

    let workloads = workloads::all();
    let recorded = cases::all().into_iter().filter(|case| !BEYOND_REGO.contains(&&*case.name));
    let recorded = recorded.map(|case| case.review);
    let agreed = recorded
        .chain(workloads.iter().map(|w| w.write.review()))
        .map(|r| assert_opa_agrees(opa_port, &r));
    println!(
        "\nOPA's verdicts equal ours, on the rules that it has, for all {} requests.",
        agreed.count()
    );

    table(
        "Through a server",
        "write | KB | server | median ms | 99th percentile ms | requests a second | against stock",
    );
    let servers = [
        ("floor", port, "/validate/floor"),
        ("stock", port, "/validate/stock"),
        ("ours", port, "/validate/ours"),
        ("OPA", opa_port, OPA_PATH),
    ];
    for group in [
        "MachineConfigPool, status write",
        "MachineConfigPool, admin's edit",
        "ClusterVersion, status write",
    ] {
        let body = workloads
            .iter()
            .rfind(|workload| workload.group == group)
            .unwrap()
            .write
            .review()
            .to_string();
        let mut samples = servers.map(|_| (Vec::new(), Vec::new()));
        for _ in 0..ROUNDS {
            for ((_, port, path), (latencies, rates)) in servers.iter().zip(&mut samples) {
                latencies.extend(load(*port, path, &body, 1));
                rates
                    .push(load(*port, path, &body, CONNECTIONS).len() as f64 / ROUND.as_secs_f64());
            }
        }
        let stock_rate = percentile(&mut samples[1].1, 0.5);
        for ((name, ..), (latencies, rates)) in servers.iter().zip(&mut samples) {
            let (median, tail, rate) =
                (percentile(latencies, 0.5), percentile(latencies, 0.99), percentile(rates, 0.5));
            let kilobytes = body.len() / 1000;
            println!(
                "| {group} | {kilobytes} | {name} | {median:.2} | {tail:.2} | {rate:.0} | {:.2} |",
                rate / stock_rate
            );
        }
    }
}

fn assert_opa_agrees(port: u16, review: &Value) {
    let is_in_rego = |rule: &str| include_str!("../policy.rego").contains(&format!("\"{rule}\""));
    let ours = statusguard::review(review.to_string().as_bytes(), &Settings::default());
    let findings: Vec<_> =
        ours.findings.iter().filter(|finding| is_in_rego(finding.rule.id())).collect();
    let allowed = findings.iter().all(|finding| finding.level != statusguard::Level::Deny);
    let theirs =
        serde_json::from_slice(&Connection::open(port, OPA_PATH, &review.to_string()).post())
            .unwrap();
    let ours = json!({"allowed": allowed, "findings": findings});
    assert_eq!(Outcome::of_verdict(&theirs), Outcome::of_verdict(&ours), "{review}");
}

/// The latency in milliseconds of each request of one round.
fn load(port: u16, path: &str, body: &str, connections: usize) -> Vec<f64> {
    let client = || {
        let (mut connection, start, mut latencies) =
            (Connection::open(port, path, body), Instant::now(), Vec::new());
        while start.elapsed() < ROUND {
            let sent = Instant::now();
            connection.post();
            latencies.push(sent.elapsed().as_secs_f64() * 1000.0);
        }
        latencies
    };
    std::thread::scope(|scope| {
        let clients: Vec<_> = (0..connections).map(|_| scope.spawn(client)).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    })
}
