//! What `--old` names, for `check` and `review`.

use std::path::PathBuf;

use statusguard_core::Settings;
use statusguard_core::lookup::Query;
use statusguard_offline::{Baseline, InputError, Sieve};

use super::{Ignores, Named, Search};

/// CRDs are large and many, and the sieve has them already if `otherKinds` needs them.
pub fn with_lookups(sieve: Sieve) -> Sieve {
    let kinds = Query::KINDS.iter().map(|query| query.kind);
    sieve.and_kinds(kinds.filter(|kind| *kind != "CustomResourceDefinition"))
}

pub fn read_baseline(
    paths: &[PathBuf],
    excluded: &[String],
    settings: &Settings,
) -> Result<(Baseline, Vec<InputError>), InputError> {
    let sieve = with_lookups(Sieve::new(settings));
    let search = Search::run(paths, Named::AsNamed, &Ignores::for_baseline(excluded)?, &sieve);
    search.tell_of_dangling_links();
    let (baseline, mut errors) = Baseline::read(search.sources(), settings);
    if errors.is_empty() && baseline.is_blank() && !search.has_skipped_content {
        let message = "holds no object; did the command that writes it fail?";
        errors.push(InputError::new("--old", message));
    }
    Ok((baseline, errors))
}
