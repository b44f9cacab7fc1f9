//! `manifests`: the objects that install the policies, fitted to one cluster.

mod address;
mod args;

use std::path::Path;

use pem::{EncodeConfig, LineEnding};
use statusguard_install::{Install, Mode, Policy};
use statusguard_offline::{InputError, Source, read_settings_as_written};

use address::Address;
pub use args::ManifestsArgs;

pub fn run(args: &ManifestsArgs, settings: Option<&Source>) -> Result<String, InputError> {
    let settings = settings.map(read_settings_as_written).transpose()?.unwrap_or_default();
    let policies = Vec::from_iter(args.policies.iter().copied().map(Policy::from));
    if !args.api_groups.is_empty() && !policies.contains(&Policy::OtherKinds) {
        return Err(InputError::new("--api-groups", "needs other-kinds in --policies"));
    }
    let written_mode = if settings["mode"] == "enforce" { Mode::Enforce } else { Mode::Warn };
    let registry_ca = args.registry_ca.as_deref().map(|file| authority(&args.module, file));
    let install = Install {
        module: Some(args.module.to_string()),
        namespace: args.namespace.clone(),
        mode: args.mode.map_or(written_mode, Mode::from),
        settings: settings.as_object().cloned().unwrap_or_default(),
        api_groups: args.api_groups.clone(),
        server_image: args.server_image.clone(),
        pull_secret: args.pull_secret.clone(),
        registry_ca: registry_ca.transpose()?,
    };
    let documents = serde_saphyr::to_string_multiple(&install.objects(&policies));
    Ok(format!("---\n{}", documents.expect("JSON is YAML")))
}

/// The registry's host, and the certificates in a file. Whatever else the file holds, such as a
/// private key, must not get into the cluster.
fn authority(module: &Address, file: &Path) -> Result<(String, Vec<String>), InputError> {
    const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
    let no_host = || InputError::new("--registry-ca", "has no use with a module in a file");
    let host = module.host().ok_or_else(no_host)?;
    let error = |cause: &str| InputError::new(file.display().to_string(), cause);
    let bytes = std::fs::read(file).map_err(|cause| error(&cause.to_string()))?;
    let begun = String::from_utf8_lossy(&bytes).matches(BEGIN).count();
    if begun == 0 {
        return Err(error(&format!("has no line {BEGIN}")));
    }
    let mut blocks = pem::parse_many(&bytes).unwrap_or_default();
    blocks.retain(|block| block.tag() == "CERTIFICATE" && !block.contents().is_empty());
    if blocks.len() != begun {
        return Err(error("has a block that is damaged or cut short"));
    }
    let config = EncodeConfig::new().set_line_ending(LineEnding::LF);
    Ok((host.to_owned(), blocks.iter().map(|block| pem::encode_config(block, config)).collect()))
}
