//! Judges an admission request from a file.

use serde::Serialize;
use serde::de::IgnoredAny;
use statusguard_core::in_context::{Context, try_review_in};
use statusguard_core::{RequestError, Settings, Verdict};

use crate::cluster::lookup::Snapshot;
use crate::read::Manifest;
use crate::{Dump, InputError, Source, Unjudged};

/// Judges an AdmissionReview, or the bare request in one, as the policy does.
///
/// ```
/// use statusguard_offline::{Source, review};
///
/// let error = review(&Source::decode("request.json", "{\n\"a\" 1}")?, &Default::default()).unwrap_err();
/// assert_eq!(error.line, Some(2));
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
///
/// # Errors
/// The text is no admission request.
pub fn review(source: &Source, settings: &Settings) -> Result<Verdict, InputError> {
    judge(source, settings, Context::default())
}

fn judge(
    source: &Source,
    settings: &Settings,
    context: Context<'_>,
) -> Result<Verdict, InputError> {
    let review = try_review_in(source.text().as_bytes(), settings, context);
    review.map(|review| review.verdict).map_err(|error| located(source, &error))
}

/// A verdict that was reached with lookups.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Verdict"))]
#[serde(rename_all = "camelCase")]
pub struct Reviewed {
    /// The verdict.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The kinds that a rule needed and the dump lacks. That rule found nothing.
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub not_checked: Vec<String>,
    /// The same, each with its reason.
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub unjudged: Vec<Unjudged>,
}

/// [`review`] with lookups, which `cluster` answers.
///
/// # Errors
/// The text is no admission request.
pub fn review_against(
    source: &Source,
    settings: &Settings,
    cluster: &Dump,
) -> Result<Reviewed, InputError> {
    let request = serde_json::from_str(source.text()).ok().map(|it| Manifest::from_value(&it));
    let cluster = cluster.revealed_by(request.iter());
    let snapshot = Snapshot::of(&cluster);
    let context = Context { lookup: Some(&snapshot.as_it_is()), release: None };
    let verdict = judge(source, settings, context)?;
    let unjudged = snapshot.lacked();
    Ok(Reviewed {
        verdict,
        not_checked: unjudged.iter().map(|kind| kind.subject.clone()).collect(),
        unjudged,
    })
}

fn located(source: &Source, error: &RequestError) -> InputError {
    // The policy's reader knows only a byte offset.
    if let RequestError::NotJson(_) = error
        && let Err(cause) = serde_json::from_str::<IgnoredAny>(source.text())
    {
        return source.error(cause.line(), format_args!("invalid JSON: {cause}"));
    }
    InputError::new(source.name(), error)
}
