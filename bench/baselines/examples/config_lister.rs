//! Fetches the lists that the forecast of a MachineConfig needs, and reads none of them.
//!
//! With `"probes": true` in its settings, it first proves each permission with a get, as any policy
//! must: a list with no permission never answers.

use kubewarden_policy_sdk::wapc_guest::host_call;

/// Each kind, a name to probe, and the rest of its list's request. The first two names exist, so
/// policy-server caches their probes.
const LISTS: [(&str, &str, &str); 4] = [
    ("MachineConfigPool", "master", r#""field_masks": ["metadata", "spec", "status"]"#),
    (
        "MachineConfig",
        "rendered-master-1",
        r#""field_masks": ["metadata", "spec"], "label_selector": "machineconfiguration.openshift.io/role""#,
    ),
    ("KubeletConfig", "master", r#""field_masks": ["metadata", "spec", "status"]"#),
    ("ContainerRuntimeConfig", "master", r#""field_masks": ["metadata", "spec", "status"]"#),
];

statusguard_baselines::allow_after!(|payload| for (kind, name, list) in LISTS {
    let call = |operation: &str, rest: &str| {
        let request = format!(
            r#"{{"api_version": "machineconfiguration.openshift.io/v1", "kind": "{kind}", {rest}}}"#
        );
        std::hint::black_box(host_call("kubewarden", "kubernetes", operation, request.as_bytes()))
    };
    if str::from_utf8(payload)?.contains(r#""probes":true"#) {
        let get =
            format!(r#""name": "{name}", "disable_cache": false, "field_masks": ["metadata"]"#);
        // "Not found" proves it too.
        let _ = call("get_resource", &get);
    }
    call("list_resources_all", list)?;
});
