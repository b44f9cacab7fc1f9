//! Latency and throughput over loopback HTTP: the real policy-server, and OPA with `policy.rego`.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statusguard::Settings;
use statusguard_e2e::{Process, Served, free_port, policy_server, required_program, wait_until};
use statusguard_testkit::cases::{self, Outcome};
use statusguard_testkit::{Write, root};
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
const TURNS: usize = 1001;
const CONNECTIONS: usize = 4;
const ROUNDS: usize = 9;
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
        "write | KB | server | median ms | above the floor | 99th percentile ms | requests a second | against OPA",
    );
    let servers = [
        ("floor", port, "/validate/floor"),
        ("stock", port, "/validate/stock"),
        ("ours", port, "/validate/ours"),
        ("OPA", opa_port, OPA_PATH),
    ];
    let largest = |group: &'static str| {
        (group, workloads.iter().rfind(|workload| workload.group == group).unwrap().write.clone())
    };
    // The policy passes this over, so it shows what a fresh instance costs.
    let unguarded = Write::create(json!({"apiVersion": "v1", "kind": "ConfigMap"}));
    for (name, write) in [
        ("start-up alone", unguarded),
        largest("MachineConfigPool, status write"),
        largest("MachineConfigPool, admin's edit"),
        largest("ClusterVersion, status write"),
    ] {
        compare(name, &write.review().to_string(), &servers);
    }
}

/// A name, a port and a path.
type Server = (&'static str, u16, &'static str);

/// The floor is the first of the servers, and OPA the last.
fn compare(write: &str, body: &str, servers: &[Server; 4]) {
    // Request by request in turns, since the differences are far smaller than a busy moment.
    let mut connections = servers.map(|(_, port, path)| Connection::open(port, path, body));
    let mut latencies = servers.map(|_| Vec::new());
    for turn in 0..TURNS {
        // What ran just before matters, so the floor and ours swap places.
        for index in [[0, 1, 2, 3], [2, 1, 0, 3], [1, 0, 2, 3], [1, 2, 0, 3]][turn % 4] {
            let sent = Instant::now();
            connections[index].post();
            latencies[index].push(sent.elapsed().as_secs_f64() * 1000.0);
        }
    }
    let mut rates = servers.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((_, port, path), rates) in servers.iter().zip(&mut rates) {
            rates.push(rate(*port, path, body));
        }
    }
    let rates = rates.map(|mut rounds| percentile(&mut rounds, 0.5));
    let floor = percentile(&mut latencies[0], 0.5);
    for (((name, ..), latencies), rate) in servers.iter().zip(&mut latencies).zip(rates) {
        let (median, tail) = (percentile(latencies, 0.5), percentile(latencies, 0.99));
        println!(
            "| {write} | {} | {name} | {median:.3} | {:.1}% | {tail:.2} | {rate:.0} | {:.2} |",
            body.len() / 1000,
            (median / floor - 1.0) * 100.0,
            rate / rates[3]
        );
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

/// The requests a second in one round.
fn rate(port: u16, path: &str, body: &str) -> f64 {
    let client = || {
        let (mut connection, start, mut served) =
            (Connection::open(port, path, body), Instant::now(), 0);
        while start.elapsed() < ROUND {
            connection.post();
            served += 1;
        }
        served
    };
    let served: u32 = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(client)).collect();
        clients.into_iter().map(|client| client.join().unwrap()).sum()
    });
    f64::from(served) / ROUND.as_secs_f64()
}
