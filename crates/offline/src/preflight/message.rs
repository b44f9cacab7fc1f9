//! Quotes what a controller wrote. A cause is wrapped in what it led to, so the end is never cut.

const LINE_CHARS: usize = 520;
const MESSAGE_CHARS: usize = 1500;

/// The message in quotes, on one line. Each of its lines is one controller's, with its own end.
pub(super) fn quote(message: &str) -> String {
    let lines = message.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let lines = lines.filter(|line| !line.is_empty()).map(|line| abridged(&line, LINE_CHARS));
    let text = abridged(&Vec::from_iter(lines).join(" "), MESSAGE_CHARS);
    format!("{:?}", text.trim_end_matches('.').replace('"', "'"))
}

/// A long text without its middle.
fn abridged(text: &str, max_chars: usize) -> String {
    let characters = Vec::from_iter(text.chars());
    if characters.len() <= max_chars {
        return text.to_owned();
    }
    let (kept_in_front, kept_behind) = (max_chars * 2 / 5, max_chars / 2);
    let front = String::from_iter(&characters[..kept_in_front]);
    let back = String::from_iter(&characters[characters.len() - kept_behind..]);
    let whole_words_in_front = front.rsplit_once(' ').map_or(&*front, |(words, _)| words);
    let whole_words_behind = back.split_once(' ').map_or(&*back, |(_, words)| words);
    format!("{whole_words_in_front} [...] {whole_words_behind}")
}
