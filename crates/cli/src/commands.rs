//! What the commands share: how they end, and how they read a dump.

use std::path::PathBuf;

use statusguard_offline::{Dump, InputError, Prefilter};

use crate::input::{Expected, Ignores, Named, Search};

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
    dump.read_all(search.parts(Expected::Dump))
}
