//! Markdown that fits in a comment on GitHub, and says what it had to leave out.

use super::{counted, printable};

/// GitHub takes 65,536 characters. The rest is for our last line, and a workflow's own heading.
const ROOM_BYTES: usize = 64_000;

/// Add what matters most first. A part is kept whole or not at all, so no markup is left open.
#[derive(Default)]
pub struct Comment {
    text: String,
    /// How many parts were left out, by noun.
    cut: Vec<(&'static str, usize)>,
}

impl Comment {
    /// Adds a paragraph or another block. `noun` is what the last line calls it if it is cut.
    pub fn add(&mut self, noun: &'static str, block: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.push(noun, &format!("{gap}{block}\n"));
    }

    /// Adds as many of a table's rows as fit. `head` is its first two lines.
    pub fn add_table(
        &mut self,
        noun: &'static str,
        head: &str,
        rows: impl Iterator<Item = String>,
    ) {
        let start = self.text.len();
        for row in rows {
            if self.text.len() == start {
                self.add(noun, &format!("{head}\n{row}"));
            } else {
                self.push(noun, &format!("{row}\n"));
            }
        }
    }

    pub fn finish(self) -> String {
        if self.cut.is_empty() {
            return self.text;
        }
        let cut = Vec::from_iter(self.cut.iter().map(|(noun, count)| counted(*count, noun)));
        format!(
            "{}\n**Cut to fit in a comment: {}.** The text and JSON forms have everything.\n",
            self.text,
            cut.join(", ")
        )
    }

    fn push(&mut self, noun: &'static str, part: &str) {
        if self.text.len() + part.len() <= ROOM_BYTES {
            self.text += part;
        } else if let Some((_, count)) = self.cut.iter_mut().find(|(known, _)| *known == noun) {
            *count += 1;
        } else {
            self.cut.push((noun, 1));
        }
    }
}

/// Sets as code each word that could be markup, a link, a mention or an emoji. A backslash would
/// not do: GitHub finds the last three in the rendered text.
pub fn escaped(text: &str) -> String {
    // These two would end the code, or the table's cell.
    let text = printable(text).replace('`', "\\u{60}").replace('|', "\\u{7c}");
    let words = text.split_whitespace().map(|word| {
        let is_punctuation = |c: char| ".,:;".contains(c) || (c == ')' && !word.contains('('));
        let (stem, punctuation) = word.split_at(word.trim_end_matches(is_punctuation).len());
        let is_plain = stem.chars().all(|c| c.is_ascii_alphanumeric() || "-'.()".contains(c))
            && !stem.to_ascii_lowercase().contains("www.");
        if is_plain { word.to_owned() } else { format!("`{stem}`{punctuation}") }
    });
    Vec::from_iter(words).join(" ")
}
