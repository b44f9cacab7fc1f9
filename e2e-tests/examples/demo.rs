//! `make demo`: the real module judges a few recorded writes.

use statusguard_e2e::Host;
use statusguard_testkit::cases;

const WRITES: [(&str, &str); 7] = [
    (
        "pool-status-merge-patch-on-main",
        "An admin patches a pool's status through the main resource",
    ),
    ("pool-spec-via-status", "An admin pauses a pool through /status"),
    ("pool-kubectl-replace", "An admin runs kubectl replace with the pool's original manifest"),
    ("update-forced-downgrade", "An admin forces a downgrade"),
    ("update-to-offered-minor", "An admin asks for an update that the cluster offers"),
    ("pool-rollout-completes", "The pool's controller reports a finished rollout"),
    ("pool-status-on-main-by-controller", "The pool's controller sends status to the wrong route"),
];

fn main() -> anyhow::Result<()> {
    let cases = cases::all();
    for (name, story) in WRITES {
        let case = cases.iter().find(|case| case.name == name).expect("a recorded case");
        let response = Host::policy().validate(case.payload().to_string().as_bytes())?;
        println!("\n{story}: {}", if response["allowed"] == true { "allowed" } else { "DENIED" });
        for denial in response["status"]["message"].as_str().unwrap_or_default().lines() {
            println!("  {denial}");
        }
        for warning in response["warnings"].as_array().into_iter().flatten() {
            println!("  Warning: {}", warning.as_str().unwrap_or_default());
        }
    }
    Ok(())
}
