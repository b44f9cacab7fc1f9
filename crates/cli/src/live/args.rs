//! The flags that choose a cluster.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use k8s_openapi::jiff::SignedDuration;

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct LiveArgs {
    /// Read the cluster in place of a dump. Nothing is written to it
    #[arg(long)]
    pub live: bool,
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", requires = "live")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", requires = "live")]
    pub context: Option<String>,
    /// How long to wait for each answer, such as 10s or 2m; 0 waits for ever
    #[arg(long, value_name = "TIME", requires = "live", default_value = "30s", value_parser = timeout)]
    pub request_timeout: Duration,
}

/// As in kubectl, a bare number counts seconds.
fn timeout(text: &str) -> Result<Duration, &'static str> {
    let with_unit = || text.parse::<SignedDuration>().ok()?.try_into().ok();
    let timeout = text.parse().ok().map(Duration::from_secs).or_else(with_unit);
    timeout.ok_or("expected a time, such as 10s or 2m")
}
