//! What the commands share: how they end, and how they read a dump.

use std::path::PathBuf;

use rayon::prelude::*;
use statusguard_core::Settings;
use statusguard_offline::{Dump, InputError, Parsed, Prefilter, Source};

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
    let search = Search::run(paths, Named::AsNamed, &Ignores::none(), prefilter);
    search.tell_of_dangling_links();
    let (settings, mut parts) = (Settings::default(), search.parts());
    let (mut dump, mut errors) = (Dump::under(&settings), Vec::new());
    let mut batch = next_batch(&mut parts);
    // One thread cuts the next batch, and then joins the others in parsing this one.
    while !batch.is_empty() && !dump.is_overfull() {
        let parse = |part: Result<Source, InputError>| Ok(Parsed::of(&part?, &settings));
        let parse_all = || Vec::from_par_iter(batch.into_par_iter().map(parse));
        let (next, parsed) = rayon::join(|| next_batch(&mut parts), parse_all);
        for part in parsed {
            errors.extend(part.map_or_else(|error| vec![error], |part| dump.merge(part)));
        }
        batch = next;
    }
    (dump, errors)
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
