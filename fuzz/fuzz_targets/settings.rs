//! Any text gives settings or a short error on one line, as JSON and as a file.

#![no_main]

use statusguard_core::Settings;
use statusguard_offline::{Source, read_settings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let from_file = Source::decode("settings", bytes).and_then(|source| read_settings(&source));
    match Settings::from_json(&String::from_utf8_lossy(bytes)) {
        Ok(settings) => assert!(from_file.ok().is_none_or(|from_file| from_file == settings)),
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() <= 256 && !message.contains(char::is_control), "{message:?}");
        }
    }
});
