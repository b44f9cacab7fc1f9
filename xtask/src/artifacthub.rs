pub(crate) fn package(_: &crate::Metadata) -> anyhow::Result<serde_json::Value> {
    todo!()
}
