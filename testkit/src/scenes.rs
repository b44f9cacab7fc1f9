//! Writes recorded among other objects. Verdicts are model-labelled, and outcomes were measured.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::cases::{Case, Outcome};

/// One such write.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The request, its settings and its verdict.
    pub case: Case,
    /// The file with the cluster as it was before, as a List.
    pub cluster_path: PathBuf,
    /// The objects in it.
    pub cluster: Vec<Value>,
    /// What the real controllers or the real server then did, with no policy.
    pub outcome: Value,
}

/// The writes to pools, nodes, MachineConfigs and the ClusterVersion.
pub fn of_openshift() -> Vec<Scene> {
    read_all("scenes")
}

/// Writes that must get through, and their harmful neighbours. They have no outcome.
pub fn of_repairs() -> Vec<Scene> {
    read_all("repair-scenes")
}

/// Four pools at rest, whose targets this release rendered. With `""` the release is unknown.
pub fn cluster_on(release: &str) -> Vec<Value> {
    let mut cluster = named("config-created").cluster;
    let annotation =
        "/metadata/annotations/machineconfiguration.openshift.io~1release-image-version";
    for version in cluster.iter_mut().filter_map(|object| object.pointer_mut(annotation)) {
        *version = release.into();
    }
    cluster
}

/// The writes to the kinds from which the operator generates configs.
pub fn of_sources() -> Vec<Scene> {
    read_all("source-scenes")
}

/// The writes to kinds that `otherKinds` can list.
pub fn of_other_kinds() -> Vec<Scene> {
    read_all("kind-scenes")
}

/// Every sort.
pub fn all() -> Vec<Scene> {
    [of_openshift(), of_repairs(), of_sources(), of_other_kinds()].concat()
}

/// The scene with this name.
pub fn named(name: &str) -> Scene {
    let folders = ["scenes", "repair-scenes", "kind-scenes", "source-scenes"]
        .map(|sort| crate::root().join("e2e-tests").join(sort));
    read(&folders.iter().map(|folder| folder.join(name)).find(|path| path.is_dir()).unwrap())
}

fn read_all(sort: &str) -> Vec<Scene> {
    let folders = crate::entries(&crate::root().join("e2e-tests").join(sort));
    folders.iter().map(|folder| read(folder)).collect()
}

fn read(folder: &Path) -> Scene {
    let json =
        |path: &Path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let (path, cluster_path) = (folder.join("request.json"), folder.join("cluster.json"));
    let label = json(&folder.join("expected.json"));
    Scene {
        case: Case {
            name: folder.file_name().unwrap().to_str().unwrap().to_owned(),
            review: json(&path),
            settings: label["settings"].clone(),
            expected: Outcome::deserialize(&label).unwrap(),
            path,
        },
        cluster: json(&cluster_path)["items"].as_array().unwrap().clone(),
        cluster_path,
        outcome: label["outcome"].clone(),
    }
}
