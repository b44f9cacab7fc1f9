//! Parses files, or their parts, on all cores. Where there are no threads, rayon uses the caller's.

use rayon::prelude::*;

use crate::{InputError, Source};

/// How much text is parsed at a time, for each thread and in all.
const BATCH_BYTES_PER_THREAD: usize = 1 << 20;
const MAX_BATCH_BYTES: usize = 8 << 20;

type Text = Result<Source, InputError>;

/// In order. One thread cuts the next batch, and then joins the others in parsing this one.
pub(crate) fn on_all_cores<T: Send>(
    mut texts: impl Iterator<Item = Text> + Send,
    parse: &(impl Fn(Text) -> T + Sync),
) -> impl Iterator<Item = T> {
    let mut next = next_batch(&mut texts);
    let batches = std::iter::from_fn(move || {
        let batch = Some(std::mem::take(&mut next)).filter(|batch| !batch.is_empty())?;
        let parse_all = || Vec::from_par_iter(batch.into_par_iter().map(parse));
        Some(rayon::join(|| next = next_batch(&mut texts), parse_all).1)
    });
    batches.flatten()
}

fn next_batch(texts: &mut impl Iterator<Item = Text>) -> Vec<Text> {
    let enough = MAX_BATCH_BYTES.min(rayon::current_num_threads() * BATCH_BYTES_PER_THREAD);
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < enough
        && let Some(text) = texts.next()
    {
        bytes += text.as_ref().map_or(0, |text| text.text().len());
        batch.push(text);
    }
    batch
}
