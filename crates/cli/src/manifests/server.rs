//! Fits the PolicyServer to the arguments.

use std::path::Path;

use serde_json::{Value, json};
use statusguard_offline::InputError;

use super::ManifestsArgs;

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

pub fn fit(spec: &mut Value, args: &ManifestsArgs) -> Result<(), InputError> {
    if let Some(image) = &args.server_image {
        spec["image"] = json!(image);
    }
    if let Some(secret) = &args.pull_secret {
        spec["imagePullSecret"] = json!(secret);
    }
    if let Some(file) = &args.registry_ca {
        let no_host = || InputError::new("--registry-ca", "has no use with a module in a file");
        let host = args.module.host().ok_or_else(no_host)?;
        spec["sourceAuthorities"] = json!({host: certificates(file)?});
    }
    Ok(())
}

/// Whatever else the file holds, such as a private key, must not get into the cluster.
fn certificates(file: &Path) -> Result<Vec<String>, InputError> {
    let error = |cause: &str| InputError::new(file.display().to_string(), cause);
    let bytes = std::fs::read(file).map_err(|cause| error(&cause.to_string()))?;
    let text = String::from_utf8_lossy(&bytes);
    let certificate = |rest: &str| {
        let (body, _) = rest.split_once(END)?;
        let lines = Vec::from_iter(body.split_whitespace());
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let is_sound = !lines.is_empty() && lines.iter().all(|line| line.chars().all(is_base64));
        is_sound.then(|| format!("{BEGIN}\n{}\n{END}\n", lines.join("\n")))
    };
    match text.split(BEGIN).skip(1).map(certificate).collect::<Option<Vec<_>>>() {
        None => Err(error("has a certificate that is damaged or cut short")),
        Some(found) if found.is_empty() => Err(error(&format!("has no line {BEGIN}"))),
        Some(found) => Ok(found),
    }
}
