pub(crate) fn questions() -> serde_json::Value {
    todo!()
}
