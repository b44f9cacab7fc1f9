//! What the API server does with a manifest before the policy can see it: it prunes a field that its
//! schema lacks, and refuses one of another type.

use serde_json::Value;
use statusguard_core::{Finding, Kind, PathStep, Rule, Settings, nearest};

use self::Schema::{Any, Fields, Flag, List, Map, Text};
use crate::error::quoted;
use crate::manifests::placeholders::key_of;
use crate::manifests::write::is_directive;
use crate::read::{Content, Tree};

/// Enough to show that a whole section is in the wrong place.
const MAX_FINDINGS: usize = 10;

/// A type is given only where no rule of the kind judges it.
enum Schema {
    Any,
    Flag,
    Text,
    List(&'static Schema),
    Map(Members),
    /// A map, or a list of them, of which only the keys are judged.
    Fields(Members),
}

type Members = &'static [(&'static str, Schema)];

/// Fields whose values are not entered.
macro_rules! names {
    ($($name:literal)*) => { Fields(&[$(($name, Any)),*]) };
}

const NAMED: Schema = Map(&[("name", Text)]);

const SELECTOR: Schema =
    Map(&[("matchExpressions", names!("key" "operator" "values")), ("matchLabels", Any)]);

const POOL: Schema = Fields(&[
    ("configuration", Any),
    ("machineConfigSelector", SELECTOR),
    ("maxUnavailable", Any),
    ("nodeSelector", SELECTOR),
    ("osImageStream", NAMED),
    ("paused", Flag),
    ("pinnedImageSets", List(&NAMED)),
]);

const UPDATE: Schema = Map(&[
    ("acceptRisks", List(&NAMED)),
    ("architecture", Text),
    ("force", Flag),
    ("image", Text),
    ("mode", Text),
    ("version", Text),
]);

const OVERRIDE: Schema = Map(&[
    ("group", Text),
    ("kind", Text),
    ("name", Text),
    ("namespace", Text),
    ("unmanaged", Flag),
]);

const VERSION: Schema = Fields(&[
    (
        "capabilities",
        Map(&[("additionalEnabledCapabilities", List(&Text)), ("baselineCapabilitySet", Text)]),
    ),
    ("channel", Text),
    ("clusterID", Text),
    ("desiredUpdate", UPDATE),
    ("overrides", List(&OVERRIDE)),
    ("signatureStores", List(&Map(&[("ca", NAMED), ("url", Text)]))),
    ("upstream", Text),
]);

/// `config-key-ignored` judges the keys under `config`, and under `kubeletConfig`.
const CONFIG: Schema = names!(
    "baseOSExtensionsContainerImage" "config" "extensions" "fips" "kernelArguments" "kernelType"
    "osImageURL"
);

const TLS_PROFILE: Schema = Map(&[
    ("custom", Map(&[("ciphers", List(&Text)), ("groups", Any), ("minTLSVersion", Text)])),
    ("intermediate", Any),
    ("modern", Any),
    ("old", Any),
    ("type", Text),
]);

const KUBELET: Schema = Fields(&[
    ("autoSizingReserved", Flag),
    ("kubeletConfig", Any),
    ("logLevel", Any),
    ("machineConfigPoolSelector", SELECTOR),
    ("tlsSecurityProfile", TLS_PROFILE),
]);

const STORES: Schema = List(&Map(&[("path", Text)]));

const RUNTIME_SETTINGS: Schema = Map(&[
    ("additionalArtifactStores", STORES),
    ("additionalImageStores", STORES),
    ("additionalLayerStores", STORES),
    ("defaultRuntime", Any),
    ("logLevel", Any),
    ("logSizeMax", Any),
    ("overlaySize", Any),
    ("pidsLimit", Any),
]);

const RUNTIME: Schema = Fields(&[
    ("containerRuntimeConfig", RUNTIME_SETTINGS),
    ("machineConfigPoolSelector", SELECTOR),
]);

const MIRRORS: Schema = names!("mirrorSourcePolicy" "mirrors" "source");

const IMAGE: Schema = Fields(&[
    ("additionalTrustedCA", NAMED),
    ("allowedRegistriesForImport", List(&Map(&[("domainName", Text), ("insecure", Flag)]))),
    ("externalRegistryHostnames", List(&Text)),
    ("imageStreamImportMode", Text),
    (
        "registrySources",
        names!(
            "allowedRegistries" "blockedRegistries" "containerRuntimeSearchRegistries"
            "insecureRegistries"
        ),
    ),
]);

const API_SERVER: Schema = Fields(&[
    ("additionalCORSAllowedOrigins", List(&Text)),
    ("audit", names!("customRules" "profile")),
    ("clientCA", NAMED),
    ("encryption", names!("kms" "type")),
    ("servingCerts", Map(&[("namedCertificates", names!("names" "servingCertificate"))])),
    ("tlsAdherence", Any),
    ("tlsSecurityProfile", TLS_PROFILE),
]);

const PROFILE: Schema = Fields(&[
    ("additionalKernelArgs", List(&Text)),
    ("cpu", names!("balanceIsolated" "isolated" "offlined" "ovsDpdk" "reserved" "shared")),
    ("globallyDisableIrqLoadBalancing", Flag),
    ("hardwareTuning", names!("isolatedCpuFreq" "reservedCpuFreq")),
    ("hugepages", Map(&[("defaultHugepagesSize", Text), ("pages", names!("count" "node" "size"))])),
    ("kernelPageSize", Text),
    ("machineConfigLabel", Any),
    ("machineConfigPoolSelector", Any),
    ("net", names!("devices" "userLevelNetworking")),
    ("nodeSelector", Any),
    ("numa", names!("topologyPolicy")),
    ("realTimeKernel", Map(&[("enabled", Flag)])),
    (
        "workloadHints",
        names!("highPowerConsumption" "mixedCpus" "perPodPowerManagement" "realTime"),
    ),
]);

const NODE: Schema = Fields(&[
    ("configSource", Any),
    ("externalID", Any),
    ("podCIDR", Any),
    ("podCIDRs", Any),
    ("providerID", Any),
    ("taints", names!("effect" "key" "timeAdded" "value")),
    ("unschedulable", Flag),
]);

/// KubeVirt adds to the deeper levels with each release, so they are not entered.
const INSTANCE: Schema = names!(
    "accessCredentials" "affinity" "architecture" "dnsConfig" "dnsPolicy" "domain"
    "evictionStrategy" "hostname" "livenessProbe" "networks" "nodeSelector" "priorityClassName"
    "readinessProbe" "resourceClaims" "schedulerName" "serviceAccountName" "startStrategy"
    "subdomain" "terminationGracePeriodSeconds" "tolerations" "topologySpreadConstraints"
    "utilityVolumes" "volumes"
);

const TEMPLATE: Schema = Map(&[("metadata", Any), ("spec", INSTANCE)]);

const MACHINE: Schema = Fields(&[
    ("dataVolumeTemplates", Any),
    ("instancetype", Any),
    ("preference", Any),
    ("runStrategy", Text),
    ("running", Flag),
    ("template", TEMPLATE),
    ("updateVolumesStrategy", Text),
]);

const REPLICA_SET: Schema =
    Fields(&[("paused", Flag), ("replicas", Any), ("selector", SELECTOR), ("template", TEMPLATE)]);

const INSTALLATION: Schema = names!(
    "certificateRotateStrategy" "configuration" "customizeComponents" "imagePullPolicy"
    "imagePullSecrets" "imageRegistry" "imageTag" "infra" "monitorAccount" "monitorNamespace"
    "productComponent" "productName" "productVersion" "serviceMonitorNamespace"
    "synchronizationPort" "uninstallStrategy" "workloadUpdateStrategy" "workloads"
);

fn spec_of(kind: Kind) -> &'static Schema {
    match kind {
        Kind::MachineConfigPool => &POOL,
        Kind::ClusterVersion => &VERSION,
        Kind::ClusterOperator => &Fields(&[]),
        Kind::KubeVirt => &INSTALLATION,
        Kind::VirtualMachine => &MACHINE,
        Kind::VirtualMachineInstanceReplicaSet => &REPLICA_SET,
        Kind::VirtualMachineInstanceMigration => {
            &names!("addedNodeSelector" "priority" "receive" "sendTo" "vmiName")
        }
        Kind::VirtualMachineInstance => &INSTANCE,
        Kind::MachineConfig => &CONFIG,
        Kind::Node => &NODE,
        Kind::KubeletConfig => &KUBELET,
        Kind::ContainerRuntimeConfig => &RUNTIME,
        Kind::ImageDigestMirrorSet => &Fields(&[("imageDigestMirrors", MIRRORS)]),
        Kind::ImageTagMirrorSet => &Fields(&[("imageTagMirrors", MIRRORS)]),
        Kind::ImageContentSourcePolicy => {
            &Fields(&[("repositoryDigestMirrors", names!("mirrors" "source"))])
        }
        Kind::Image => &IMAGE,
        Kind::Proxy => &names!("httpProxy" "httpsProxy" "noProxy" "readinessEndpoints" "trustedCA"),
        Kind::APIServer => &API_SERVER,
        Kind::FeatureGate => {
            &Fields(&[("customNoUpgrade", names!("disabled" "enabled")), ("featureSet", Text)])
        }
        Kind::NodeConfig => &names!("cgroupMode" "minimumKubeletVersion" "workerLatencyProfile"),
        Kind::PerformanceProfile => &PROFILE,
    }
}

/// A field that `partner` has is no news: a newer server kept it, or an earlier change added it.
pub(super) fn unknown(
    kind: Kind,
    object: &Tree,
    partner: Option<&Tree>,
    settings: &Settings,
) -> Vec<Finding> {
    let (path, findings) = (Vec::new(), Vec::new());
    let mut search = Search { kind, partner, settings, path, findings };
    for (key, member) in object.members() {
        search.path = vec![PathStep::Key(key.to_string())];
        if &**key == "spec" {
            search.visit(member, spec_of(kind));
        } else if members(spec_of(kind)).iter().any(|(name, _)| **name == **key) {
            search.report_unknown(member, "Move it into spec.".to_owned());
        }
    }
    search.findings
}

struct Search<'s> {
    kind: Kind,
    partner: Option<&'s Tree>,
    settings: &'s Settings,
    path: Vec<PathStep>,
    findings: Vec<Finding>,
}

impl Search<'_> {
    fn visit(&mut self, tree: &Tree, schema: &'static Schema) {
        let expected = match (schema, &tree.content) {
            _ if tree.is_null() || self.findings.len() >= MAX_FINDINGS => return,
            (Any, _) | (Fields(_), Content::Scalar(_)) => return,
            (Flag, _) if tree.scalar().is_some_and(Value::is_boolean) => return,
            (Text, _) if tree.scalar().is_some_and(Value::is_string) => return,
            (List(item), Content::List(_)) => return self.visit_items(tree, item),
            (Fields(_), Content::List(_)) => return self.visit_items(tree, schema),
            (Map(known) | Fields(known), Content::Map(_)) => {
                return self.visit_members(tree, known);
            }
            (Flag, _) => "true or false",
            (Text, _) => "a string",
            (List(_), _) => "a list",
            (Map(_), _) => "a map",
        };
        let field = Vec::from_iter(self.path.iter().filter_map(key_of)).join(".");
        let problem = format!("{field} is not {expected}, so the API server would refuse it");
        let path = self.path.clone();
        self.findings.extend(self.settings.finding(Rule::FieldMistyped, path, problem, None));
    }

    fn visit_items(&mut self, list: &Tree, schema: &'static Schema) {
        for (index, item) in list.items().iter().enumerate() {
            self.path.push(PathStep::Index(index));
            self.visit(item, schema);
            self.path.pop();
        }
    }

    fn visit_members(&mut self, map: &Tree, known: Members) {
        for (key, member) in map.members().iter().filter(|(key, _)| !is_directive(key)) {
            self.path.push(PathStep::Key(key.to_string()));
            match known.iter().find(|(name, _)| **name == **key) {
                Some((_, schema)) => self.visit(member, schema),
                None if self.findings.len() >= MAX_FINDINGS => {}
                None => self.report_unknown(member, remedy(key, known)),
            }
            self.path.pop();
        }
    }

    fn report_unknown(&mut self, value: &Tree, remedy: String) {
        if value.is_null() || self.partner.is_some_and(|old| old.at(&self.path).is_some()) {
            return;
        }
        let mut keys = Vec::from_iter(self.path.iter().filter_map(key_of));
        let (key, kind) = (quoted(keys.pop().unwrap_or_default()), self.kind);
        let parent = if keys.is_empty() { "the top level".to_owned() } else { keys.join(".") };
        let article = if kind.name().starts_with(['A', 'I']) { "an" } else { "a" };
        let problem =
            format!("{parent} of {article} {kind} has no field {key}, so the API server drops it");
        let path = self.path.clone();
        self.findings.extend(self.settings.finding(
            Rule::FieldUnknown,
            path,
            problem,
            Some(remedy),
        ));
    }
}

/// Whether these keys lead from the object into a field that its schema lacks.
pub(super) fn is_unknown(kind: Kind, keys: &[&str]) -> bool {
    let ["spec", keys @ ..] = keys else { return false };
    let mut schema = spec_of(kind);
    for key in keys {
        let (Map(known) | Fields(known) | List(Map(known))) = schema else { return false };
        let Some((_, inner)) = known.iter().find(|(name, _)| name == key) else { return true };
        schema = inner;
    }
    false
}

fn members(schema: &Schema) -> Members {
    if let Map(members) | Fields(members) = schema { members } else { &[] }
}

fn remedy(key: &str, known: Members) -> String {
    let names = Vec::from_iter(known.iter().map(|(name, _)| *name));
    let home = known.iter().find(|(_, inner)| members(inner).iter().any(|(name, _)| *name == key));
    match (home, nearest(key, names.iter().copied())) {
        (Some((home, _)), _) => format!("Move it into {home}."),
        (None, Some(meant)) => format!("Did you mean \"{meant}\"?"),
        (None, None) if names.is_empty() => "Remove it.".to_owned(),
        (None, None) => format!("Its fields are {}.", names.join(", ")),
    }
}
