//! `policy-metadata.yml`, and the custom section that carries it in the module.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wasm_encoder::{CustomSection, Section};

pub(crate) struct Metadata(pub Value);

impl Metadata {
    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(crate::root().join("policy-metadata.yml"));
        Ok(Self(yaml_serde::from_str(&text?).context("reading policy-metadata.yml")?))
    }

    pub fn annotation(&self, key: &str) -> Result<&str> {
        self.0["annotations"][key]
            .as_str()
            .with_context(|| format!("policy-metadata.yml lacks {key}"))
    }

    pub fn policy(&self, name: &str) -> Result<&str> {
        self.annotation(&format!("io.kubewarden.policy.{name}"))
    }

    pub fn image(&self) -> Result<String> {
        Ok(format!("{}:v{}", self.policy("ociUrl")?, self.policy("version")?))
    }
}

/// The module with the section that `kwctl annotate --usage-path README.md` would add.
pub fn annotated(mut module: Vec<u8>) -> Result<Vec<u8>> {
    ensure!(module.starts_with(b"\0asm"), "the input is not a WebAssembly module");
    let Metadata(mut metadata) = Metadata::read()?;
    metadata["protocolVersion"] = "v1".into();
    let usage = fs::read_to_string(crate::root().join("README.md")).context("reading README.md")?;
    metadata["annotations"]["io.kubewarden.policy.usage"] = usage.into();
    let data = serde_json::to_vec(&metadata)?.into();
    CustomSection { name: "io.kubewarden.metadata".into(), data }.append_to(&mut module);
    Ok(module)
}
