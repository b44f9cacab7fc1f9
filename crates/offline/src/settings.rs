//! Reads a settings file.

use serde_json::Value;
use statusguard_core::Settings;

use crate::{InputError, Source, read};

/// Reads the policy's settings from YAML or JSON. An empty file gives the defaults.
///
/// ```
/// use statusguard_offline::{Source, read_settings};
///
/// let error = read_settings(&Source::decode("settings.yaml", "\nmode: warm")?).unwrap_err();
/// assert_eq!(error.to_string(), r#"settings.yaml:2: mode: unknown mode "warm"; did you mean "warn"?"#);
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
///
/// # Errors
/// The file cannot be parsed, has several documents, or has invalid settings.
pub fn read_settings(source: &Source) -> Result<Settings, InputError> {
    read(source).map(|(settings, _)| settings)
}

/// The same settings as JSON, with only the keys that the file has.
pub fn read_settings_as_written(source: &Source) -> Result<Value, InputError> {
    read(source).map(|(_, written)| written)
}

fn read(source: &Source) -> Result<(Settings, Value), InputError> {
    let mut documents = read::documents(source).into_iter().collect::<Result<Vec<_>, _>>()?;
    documents.retain(|document| !document.is_null());
    match &documents[..] {
        [] => Ok(Default::default()),
        [tree] => {
            let written = tree.to_value();
            let settings = Settings::from_json(&written.to_string())
                .map_err(|error| source.error(tree.line_at(error.steps()), error))?;
            Ok((settings, written))
        }
        [_, second, ..] => {
            Err(source.error(second.line, "has a second document; settings are one"))
        }
    }
}
