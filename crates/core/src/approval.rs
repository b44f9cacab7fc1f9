//! The annotation with which a write approves its own change.

/// Its value is the reason, such as a ticket.
pub const ANNOTATION: &str = "statusguard/approved";

/// The reason, if a write sets or changes the annotation. One that was already there approved an
/// earlier change, and a blank one gives no reason.
pub fn given<'v>(stored: Option<&str>, sent: Option<&'v str>) -> Option<&'v str> {
    sent.map(str::trim).filter(|sent| !sent.is_empty() && stored.map(str::trim) != Some(sent))
}

/// What the reason begins with, on an object that may be deleted.
pub const DELETION: &str = "delete:";

/// A deletion cannot set an annotation, so the stored one approves it, if it says so. One that
/// approved the object's last edit does not.
pub fn of_deletion(stored: Option<&str>) -> Option<&str> {
    given(None, stored?.trim_start().strip_prefix(DELETION))
}

#[cfg(test)]
mod tests {
    use super::given;

    #[test]
    fn only_a_new_reason_approves() {
        assert_eq!(given(None, Some("CHG-1")), Some("CHG-1"));
        assert_eq!(given(Some("CHG-1"), Some("CHG-2")), Some("CHG-2"));
        assert_eq!(given(Some("CHG-1"), Some("CHG-1\n")), None);
        assert_eq!(given(Some("CHG-1"), None), None);
        assert_eq!(given(None, Some(" ")), None);
    }
}
