//! Writes KubeVirt's count of outdated workloads.

use kube::Api;
use statusguard::kubevirt::KubeVirt;

use crate::{StatusPatch, StrictWriter, WriteError};

/// Records `count` in the KubeVirt object, through `/status` with no fallback. Returns what was
/// stored, or `None` if there was nothing to write.
///
/// ```no_run
/// use kube::{Api, Client};
/// use statusguard::kubevirt::{KubeVirt, VirtualMachineInstance, count_outdated};
///
/// # async fn example(client: Client) -> anyhow::Result<()> {
/// let instances = Api::<VirtualMachineInstance>::all(client.clone()).list(&Default::default()).await?;
/// let count = count_outdated(&instances, "virt-launcher:v1.6.0", |_| false);
/// let api: Api<KubeVirt> = Api::namespaced(client, "kubevirt");
/// statusguard_kube::write_outdated_count(&api, &api.get("kubevirt").await?, count).await?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// The server's: 422 if the stored count is no longer the one in `kubevirt`, 404 with no `/status`.
pub async fn write_outdated_count(
    api: &Api<KubeVirt>,
    kubevirt: &KubeVirt,
    count: usize,
) -> Result<Option<KubeVirt>, WriteError> {
    let Some(patch) = kubevirt.outdated_count_patch(count) else {
        return Ok(None);
    };
    StrictWriter::new(api.clone()).patch(kubevirt, &StatusPatch::Json(patch)).await.map(Some)
}
