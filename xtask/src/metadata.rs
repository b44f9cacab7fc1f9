//! `policy-metadata.yml`, and the custom section that carries it in the module.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::lookup::Query;
use statusguard_install::routing::{Routing, declared};
use wasm_encoder::{CustomSection, Section};

const GENERATED_BELOW: &str = "# `make generate` writes everything below this line.\n";

/// What the file has once it is up to date, as a value and as text.
pub(crate) struct Metadata(pub Value, pub String);

impl Metadata {
    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(crate::root().join("policy-metadata.yml"))?;
        let (written, _) = text.split_once(GENERATED_BELOW).with_context(|| {
            format!("policy-metadata.yml lacks the line {}", GENERATED_BELOW.trim_end())
        })?;
        let text = format!("{written}{GENERATED_BELOW}{}", generated_part()?);
        Ok(Self(serde_saphyr::from_str(&text).context("reading policy-metadata.yml")?, text))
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

/// Its first line is the last of the annotations.
fn generated_part() -> Result<String> {
    let names = Vec::from_iter(Kind::names()).join(", ");
    let rules = Routing::of(|row| [row.judged, row.looked_up].concat()).webhook_rules();
    let rest = json!({"rules": rules, "contextAwareResources": declared(Query::KINDS)});
    Ok(format!("  io.artifacthub.resources: {names}\n{}", serde_saphyr::to_string(&rest)?))
}

/// The module with the section that `kwctl annotate --usage-path README.md` would add.
pub fn annotated(mut module: Vec<u8>) -> Result<Vec<u8>> {
    ensure!(module.starts_with(b"\0asm"), "the input is not a WebAssembly module");
    let Metadata(mut metadata, _) = Metadata::read()?;
    metadata["protocolVersion"] = "v1".into();
    let usage = fs::read_to_string(crate::root().join("README.md")).context("reading README.md")?;
    metadata["annotations"]["io.kubewarden.policy.usage"] = usage.into();
    let data = serde_json::to_vec(&metadata)?.into();
    CustomSection { name: "io.kubewarden.metadata".into(), data }.append_to(&mut module);
    Ok(module)
}
