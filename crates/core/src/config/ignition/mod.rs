//! Ignition configs as the machine-config operator reads, validates and merges them.
//!
//! One table, `schema`, gives every field of every version. Reading, checking and merging all walk
//! it, so they recurse no deeper than it does, whatever the input.

mod check;
mod flaw;
mod index;
mod merge;
mod read;
mod schema;
mod special_modes;
pub(super) mod stand_in;
mod tree;
mod unit_file;
mod upgrade;
mod url;
mod version;

pub(crate) use flaw::{Flaw, Flaws};
pub(crate) use index::Index;
pub(crate) use merge::merge;
pub(crate) use tree::{Record, Value};
pub(crate) use url::data_of;
pub(crate) use version::newer_version;
use version::{Declared, Version};

use crate::json::Json;
use crate::release::Unjudged;

/// Where Ignition writes units and their drop-ins.
pub(crate) const UNIT_FOLDER: &str = "/etc/systemd/system/";

/// The value of `spec.config`.
pub(crate) struct Ignition<'a> {
    version: Version,
    written: Record<'a>,
    /// For version 2, the same in the terms of version 3.
    upgraded: Option<Record<'a>>,
    /// What reading it has already shown to be wrong.
    misread: Flaws<'a>,
    pub ignored_keys: Flaws<'a>,
}

impl<'a> Ignition<'a> {
    pub fn read(config: Json<'a>) -> Result<Self, Unjudged> {
        let mut ignition = Self {
            // What has no version asks for nothing that a release lacks.
            version: Version::V3_4,
            written: Record::new(&schema::CONFIG),
            upgraded: None,
            misread: Flaws::default(),
            ignored_keys: Flaws::default(),
        };
        if config.is_null() {
            return Ok(ignition);
        }
        match Declared::in_config(config) {
            Declared::Known(version) => ignition.version = version,
            Declared::Newer => return Err(Unjudged::NewerIgnition),
            Declared::Refused(written) => {
                version::report(written, &mut ignition.misread);
                return Ok(ignition);
            }
        }
        (ignition.written, ignition.ignored_keys) = read::config(config, ignition.version)?;
        if ignition.version < Version::V3_0 {
            let upgraded = upgrade::config(&ignition.written, ignition.version);
            ignition.upgraded = Some(upgraded);
        }
        Ok(ignition)
    }

    /// What it holds, in the terms of version 3. Nothing, if its version is refused.
    pub fn tree(&self) -> &Record<'a> {
        self.upgraded.as_ref().unwrap_or(&self.written)
    }

    /// Why some releases would refuse it, and others would not.
    pub fn release_flaws(&self) -> Flaws<'a> {
        if self.version == Version::V3_5 { version::only_since_3_5() } else { self.refused_modes() }
    }

    /// Why every release would refuse it.
    pub fn flaws(&self) -> Flaws<'a> {
        if !self.misread.is_empty() {
            return self.misread.clone();
        }
        let flaws = check::written(&self.written, self.version);
        match &self.upgraded {
            Some(upgraded) if flaws.is_empty() => check::combined(upgraded),
            _ => flaws,
        }
    }
}

/// What is wrong only once configs are put together.
pub(crate) fn flaws_of_merged<'a>(merged: &Record<'a>) -> Flaws<'a> {
    check::combined(merged)
}
