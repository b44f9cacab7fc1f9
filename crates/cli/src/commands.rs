//! What the commands share: how they end, and how they read a dump.

use std::path::PathBuf;

use rayon::prelude::*;
use statusguard_core::Settings;
use statusguard_offline::{Change, Dump, InputError, Part, Prefilter, Source};

use crate::input::{Ignores, Named, Search};

#[derive(Clone, Copy)]
pub enum Exit {
    Allowed = 0,
    Denied = 1,
    BadInput = 2,
}

pub struct Output {
    pub text: String,
    /// For standard error.
    pub errors: Vec<String>,
    pub exit: Exit,
}

impl Output {
    pub fn new(text: String, exit: Exit, errors: &[InputError]) -> Self {
        let exit = if errors.is_empty() { exit } else { Exit::BadInput };
        Self { text, errors: errors.iter().map(InputError::to_string).collect(), exit }
    }
}

impl From<InputError> for Output {
    fn from(error: InputError) -> Self {
        Self::new(String::new(), Exit::BadInput, &[error])
    }
}

/// How much text is parsed at a time, for each thread and in all.
const BATCH_BYTES_PER_THREAD: usize = 1 << 20;
const MAX_BATCH_BYTES: usize = 8 << 20;

/// A file in a folder is parsed only if it passes the prefilter. A must-gather has thousands of
/// others, some of them broken.
pub fn read_dump(paths: &[PathBuf], prefilter: &Prefilter) -> (Dump, Vec<InputError>) {
    let mut dump = Dump::default();
    let errors = fill_dump(&mut dump, paths, prefilter);
    (dump, errors)
}

pub fn fill_dump(dump: &mut Dump, paths: &[PathBuf], prefilter: &Prefilter) -> Vec<InputError> {
    let search = Search::run(paths, Named::AsNamed, &Ignores::none(), prefilter);
    search.tell_of_dangling_links();
    let (empty, mut errors) = (dump.emptied(), Vec::new());
    let parse = |part: Result<Source, InputError>| Ok(empty.parse(&part?));
    for parsed in on_all_cores(search.parts(), &parse) {
        errors.extend(parsed.map_or_else(|error| vec![error], |parsed| dump.merge(parsed)));
        if dump.is_overfull() {
            break;
        }
    }
    errors
}

/// Gives a change what `--old` names, which may be a dump of any length.
pub fn read_old(change: &mut Change, search: &Search, settings: &Settings) -> Vec<InputError> {
    let empty = Dump::under(settings);
    let parse = |part: Result<Source, InputError>| {
        let later = part.as_ref().ok().filter(|part| part.is_continuation());
        let parsed = later.map(|part| empty.parse(part));
        (part, parsed)
    };
    change.read_parsed(Part::Old, on_all_cores(search.parts(), &parse), &search.usage_files())
}

/// In order. One thread cuts the next batch, and then joins the others in parsing this one.
fn on_all_cores<T: Send>(
    mut parts: impl Iterator<Item = Result<Source, InputError>> + Send,
    parse: &(impl Fn(Result<Source, InputError>) -> T + Sync),
) -> impl Iterator<Item = T> {
    let mut next = next_batch(&mut parts);
    let batches = std::iter::from_fn(move || {
        let batch = Some(std::mem::take(&mut next)).filter(|batch| !batch.is_empty())?;
        let parse_all = || Vec::from_par_iter(batch.into_par_iter().map(parse));
        Some(rayon::join(|| next = next_batch(&mut parts), parse_all).1)
    });
    batches.flatten()
}

fn next_batch(
    parts: &mut impl Iterator<Item = Result<Source, InputError>>,
) -> Vec<Result<Source, InputError>> {
    let enough = MAX_BATCH_BYTES.min(rayon::current_num_threads() * BATCH_BYTES_PER_THREAD);
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < enough
        && let Some(part) = parts.next()
    {
        bytes += part.as_ref().map_or(0, |part| part.text().len());
        batch.push(part);
    }
    batch
}
