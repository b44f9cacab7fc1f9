//! Fetches the lists that the forecast of a MachineConfig needs, and reads none of them.

use kubewarden_policy_sdk::wapc_guest::host_call;

const LISTS: [&str; 4] = [
    r#""MachineConfigPool", "field_masks": ["metadata", "spec", "status"]"#,
    r#""MachineConfig", "field_masks": ["metadata", "spec"], "label_selector": "machineconfiguration.openshift.io/role""#,
    r#""KubeletConfig", "field_masks": ["metadata", "spec", "status"]"#,
    r#""ContainerRuntimeConfig", "field_masks": ["metadata", "spec", "status"]"#,
];

statusguard_baselines::allow_after!(|_payload| for list in LISTS {
    let request =
        format!(r#"{{"api_version": "machineconfiguration.openshift.io/v1", "kind": {list}}}"#);
    std::hint::black_box(host_call(
        "kubewarden",
        "kubernetes",
        "list_resources_all",
        request.as_bytes(),
    )?);
});
