//! Fits text to a terminal.

use textwrap::{Options, WordSplitter};

pub const WIDTH: usize = 80;

/// The text in lines of [`WIDTH`] columns, each ending in a newline. The first starts with
/// `first`, and the others with `later`. A word is never split, so that a name can be copied.
pub fn wrapped(first: &str, later: &str, text: &str) -> String {
    let options = Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(later)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    // A line that starts with :: is a command to a GitHub Actions runner.
    let lines = textwrap::wrap(text, options).into_iter().map(|line| {
        let is_command = line.trim_start().starts_with("::");
        if is_command { line.replacen("::", "\\::", 1) + "\n" } else { format!("{line}\n") }
    });
    lines.collect()
}
