//! Judges an admission request from a file.

use serde::de::IgnoredAny;
use statusguard::{RequestError, Settings, Verdict};

use crate::{InputError, Source};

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
    statusguard::try_review(source.text().as_bytes(), settings).map_err(|error| {
        // The policy's reader knows only a byte offset.
        if let RequestError::NotJson(_) = error
            && let Err(cause) = serde_json::from_str::<IgnoredAny>(source.text())
        {
            return source.error(cause.line(), format_args!("invalid JSON: {cause}"));
        }
        InputError::new(source.name(), error)
    })
}
