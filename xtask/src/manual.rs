pub(crate) fn rules_page() -> String {
    todo!()
}
