//! What `--old` names, for `check` and `review`.

use std::path::PathBuf;

use statusguard_core::Settings;
use statusguard_core::lookup::Query;
use statusguard_offline::{Baseline, InputError, Prefilter};

use super::{Ignores, Named, Search};

/// CRDs are large and many, and the prefilter has them already if `otherKinds` needs them.
pub fn with_lookups(prefilter: Prefilter) -> Prefilter {
    let kinds = Query::KINDS.iter().map(|query| query.kind);
    prefilter.and_kinds(kinds.filter(|kind| *kind != "CustomResourceDefinition"))
}

pub fn read_baseline(
    paths: &[PathBuf],
    excluded: &[String],
    settings: &Settings,
) -> Result<(Baseline, Vec<InputError>), InputError> {
    let prefilter = with_lookups(Prefilter::new(settings));
    let search = Search::run(paths, Named::AsNamed, &Ignores::for_baseline(excluded)?, &prefilter);
    search.tell_of_dangling_links();
    let (baseline, mut errors) = Baseline::read(search.parts(), settings);
    if errors.is_empty() && baseline.is_blank() && !search.has_skipped_content {
        let message = "holds no object; did the command that writes it fail?";
        errors.push(InputError::new("--old", message));
    }
    Ok((baseline, errors))
}
