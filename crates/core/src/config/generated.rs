//! Tells the configs that the operator generates from users' copies of them.

/// The build of the controller that generated a config. A pool does not render while it selects a
/// config that names another build.
pub const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

const TEMPLATE_ROLES: [&str; 3] = ["master", "worker", "arbiter"];
const TEMPLATES: [(&str, &str); 4] = [
    ("00-", ""),
    ("01-", "-kubelet"),
    ("01-", "-container-runtime"),
    ("02-", "-internalreleaseimage"),
];
const GENERATED_FOR_POOLS: [&str; 3] = ["kubelet", "containerruntime", "registries"];

/// Whether the operator keeps a config of this name up to date. Owners do not tell: a copy keeps
/// them, and some generated configs have none.
pub fn is_generated_name(name: &str) -> bool {
    match name.split_once("-generated-") {
        Some((pool, kind)) => !is_renamed(pool, kind),
        None => TEMPLATES.iter().any(|(number, part)| {
            let role = name.strip_prefix(number).and_then(|rest| rest.strip_suffix(part));
            role.is_some_and(|role| TEMPLATE_ROLES.contains(&role))
        }),
    }
}

/// As `99-worker-generated-kubelet-copy` is. A kind that we do not know may be a later operator's.
fn is_renamed(pool: &str, kind: &str) -> bool {
    let Some(suffix) = GENERATED_FOR_POOLS.iter().find_map(|known| kind.strip_prefix(known)) else {
        return false;
    };
    let is_counter = suffix.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    !(is_counter && ["97-", "98-", "99-"].iter().any(|number| pool.starts_with(number)))
}
