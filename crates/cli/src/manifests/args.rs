//! The arguments of `manifests`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use statusguard_install::{DEFAULT_NAMESPACE, Mode, Policy, SERVER_IMAGE};

use super::address::Address;

#[derive(Args)]
#[command(after_help = "The policies get the settings that --settings names.\n\n\
    Example:\n  statusguard manifests --module registry.example/statusguard:v1 | oc apply -f -")]
pub struct ManifestsArgs {
    /// Where the cluster pulls the module from, such as registry.example/statusguard:v1
    #[arg(long, value_name = "ADDRESS")]
    pub module: Address,
    /// The namespace that Kubewarden runs in
    #[arg(long, short, default_value = DEFAULT_NAMESPACE, value_parser = namespace)]
    pub namespace: String,
    /// Whether harmful writes are denied [default: the mode in --settings, or else warn]
    #[arg(long, value_enum)]
    pub mode: Option<ModeArg>,
    /// The policies to install, separated by commas
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        default_value = "openshift,configs,lookups,kubevirt"
    )]
    pub policies: Vec<PolicyArg>,
    /// API groups for other-kinds to judge beside the built-in ones, separated by commas. Do not
    /// give '*' on OpenShift
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = api_group)]
    pub api_groups: Vec<String>,
    /// The policy-server image, which should be that of your Kubewarden's version
    #[arg(long, value_name = "IMAGE", default_value = SERVER_IMAGE, value_parser = image)]
    pub server_image: String,
    /// A PEM file with the CA of the module's registry
    #[arg(long, value_name = "FILE")]
    pub registry_ca: Option<PathBuf>,
    /// A docker-registry Secret in that namespace, for pulling the module
    #[arg(long, value_name = "NAME", value_parser = dns_name)]
    pub pull_secret: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModeArg {
    /// Deny nothing, and give each message as a warning
    Warn,
    /// Deny harmful writes
    Enforce,
}

impl From<ModeArg> for Mode {
    fn from(mode: ModeArg) -> Self {
        match mode {
            ModeArg::Warn => Self::Warn,
            ModeArg::Enforce => Self::Enforce,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PolicyArg {
    /// Pools, the ClusterVersion, ClusterOperators and the kinds that generate MachineConfigs
    Openshift,
    /// Each MachineConfig by itself
    Configs,
    /// Writes against the cluster's pools, nodes and MachineConfigs
    Lookups,
    /// KubeVirt's kinds
    Kubevirt,
    /// Silently dropped writes to built-in kinds, and to the groups in --api-groups
    OtherKinds,
}

impl From<PolicyArg> for Policy {
    fn from(policy: PolicyArg) -> Self {
        match policy {
            PolicyArg::Openshift => Self::OpenShift,
            PolicyArg::Configs => Self::Configs,
            PolicyArg::Lookups => Self::Lookups,
            PolicyArg::Kubevirt => Self::KubeVirt,
            PolicyArg::OtherKinds => Self::OtherKinds,
        }
    }
}

fn is_dns_label(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (1..=63).contains(&text.len()) && text.chars().all(is_allowed) && text.trim_matches('-') == text
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let form = "expected up to 63 lower-case letters, digits and inner hyphens";
    is_dns_label(text).then(|| text.to_owned()).ok_or(form)
}

fn dns_name(text: &str) -> Result<String, &'static str> {
    let form = "expected lower-case letters, digits, inner hyphens and dots";
    text.split('.').all(is_dns_label).then(|| text.to_owned()).ok_or(form)
}

fn api_group(text: &str) -> Result<String, &'static str> {
    if text == "*" {
        return Ok(text.to_owned());
    }
    dns_name(text).map_err(|_| "expected a group with no version, such as cert-manager.io")
}

fn image(text: &str) -> Result<String, &'static str> {
    let is_one_word = !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic());
    is_one_word.then(|| text.to_owned()).ok_or("expected an image's name, with no spaces")
}
