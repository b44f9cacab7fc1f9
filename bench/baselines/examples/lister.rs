//! Fetches the list of nodes as the policy does, and reads none of it.

use kubewarden_policy_sdk::wapc_guest::host_call;

const NODES: &[u8] = br#"{"api_version": "v1", "kind": "Node", "field_masks": ["metadata"]}"#;

statusguard_baselines::allow_after!(|_payload| host_call(
    "kubewarden",
    "kubernetes",
    "list_resources_all",
    NODES
)?);
