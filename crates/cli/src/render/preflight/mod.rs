//! A preflight, for people, and by way of `check`'s report for the other formats.

mod headline;
mod text;

use statusguard_offline::Preflight;

use self::headline::Headline;
use super::printable;
use crate::args::CheckFormat;
use crate::live::Unread;

/// `unread` says why a live cluster did not show a kind.
pub fn render(preflight: &Preflight, unread: &[Unread], format: CheckFormat) -> String {
    let headline = Headline::of(preflight, unread);
    let (report, closing) = (|| preflight.to_report(), || closing(preflight, &headline));
    match format {
        CheckFormat::Text => text::render(preflight, &headline),
        CheckFormat::Json => super::json(preflight),
        CheckFormat::Junit => super::junit::closed_by(&report(), "preflight", &closing()),
        CheckFormat::Github => super::github::closed_by(&report(), &closing()),
        CheckFormat::Sarif => super::sarif::closed_by(&report(), &closing()),
    }
}

/// All that is not a finding, on one line.
fn closing(preflight: &Preflight, headline: &Headline) -> String {
    let mut sentences = vec![headline.answer.clone()];
    sentences.extend(headline.details.clone());
    sentences.extend(preflight.notes.iter().cloned());
    sentences.extend(preflight.unjudged.iter().map(|gap| format!("Not checked: {gap}")));
    printable(&sentences.join(" "))
}
