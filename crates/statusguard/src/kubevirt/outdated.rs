//! Counts the instances that run an old launcher, and writes the count.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, Patch, PatchOperation, ReplaceOperation, TestOperation};

use super::{KubeVirt, VirtualMachineInstance};

impl VirtualMachineInstance {
    fn is_running(&self) -> bool {
        let phase = self.status.as_ref().and_then(|status| status.phase.as_deref());
        phase == Some("Running") && self.metadata.deletion_timestamp.is_none()
    }

    /// Whether it is running, is not being deleted, and reports another launcher image.
    pub fn is_outdated(&self, launcher_image: &str) -> bool {
        let image =
            self.status.as_ref().and_then(|s| s.launcher_container_image_version.as_deref());
        self.is_running() && image.is_some_and(|image| !image.is_empty() && image != launcher_image)
    }
}

/// Counts the instances that are outdated, or that `awaits_migration` adds. Each counts once.
///
/// ```
/// use statusguard::kubevirt::{VirtualMachineInstance, count_outdated};
///
/// let json = r#"{"status": {"phase": "Running", "launcherContainerImageVersion": "launcher:1"}}"#;
/// let instance: VirtualMachineInstance = serde_json::from_str(json)?;
/// assert_eq!(count_outdated([&instance], "launcher:2", |_| false), 1);
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn count_outdated<'a>(
    instances: impl IntoIterator<Item = &'a VirtualMachineInstance>,
    launcher_image: &str,
    mut awaits_migration: impl FnMut(&VirtualMachineInstance) -> bool,
) -> usize {
    let instances = instances.into_iter();
    instances.filter(|vmi| vmi.is_outdated(launcher_image) || awaits_migration(vmi)).count()
}

impl KubeVirt {
    /// The JSON patch for `/status` that records `count`. `None` if it is already recorded, or
    /// while KubeVirt itself is still being deployed.
    ///
    /// ```
    /// let json = r#"{"status": {"phase": "Deployed", "outdatedVirtualMachineInstanceWorkloads": 3}}"#;
    /// let kubevirt: statusguard::kubevirt::KubeVirt = serde_json::from_str(json)?;
    /// assert!(kubevirt.outdated_count_patch(3).is_none());
    /// assert_eq!(kubevirt.outdated_count_patch(0).unwrap().len(), 2);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn outdated_count_patch(&self, count: usize) -> Option<Patch> {
        let status = self.status.as_ref().filter(|status| {
            status.phase.as_deref() == Some("Deployed")
                && status.observed_deployment_id == status.target_deployment_id
        })?;
        let path = PointerBuf::from_tokens(["status", "outdatedVirtualMachineInstanceWorkloads"]);
        let value = count.into();
        Some(Patch(match status.outdated_workloads {
            None => vec![PatchOperation::Add(AddOperation { path, value })],
            Some(old) if usize::try_from(old) == Ok(count) => return None,
            Some(old) => vec![
                PatchOperation::Test(TestOperation { path: path.clone(), value: old.into() }),
                PatchOperation::Replace(ReplaceOperation { path, value }),
            ],
        }))
    }
}
