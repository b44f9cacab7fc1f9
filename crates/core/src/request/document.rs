//! One Kubernetes object in a request, split down to the children of its three sections.

use crate::json::{Cursor, Json, Malformed, Object, Path};

#[derive(Debug, Default)]
pub(crate) struct Document<'a> {
    pub json: Json<'a>,
    pub metadata: Object<'a>,
    pub spec: Object<'a>,
    pub status: Object<'a>,
    has_other_sections: bool,
}

const USUAL_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

impl<'a> Document<'a> {
    /// `twin` is the other object of the request, if that came first.
    pub fn read(cursor: &mut Cursor<'a>, twin: &Self) -> Result<Self, Malformed> {
        let mut document = Self::default();
        if cursor.peek() != b'{' {
            document.json = cursor.value()?;
            return Ok(document);
        }
        document.json = cursor.members(|key, cursor| {
            match &*key {
                "metadata" => document.metadata = Object::read(cursor, &twin.metadata)?,
                "spec" => document.spec = Object::read(cursor, &twin.spec)?,
                "status" => document.status = Object::read(cursor, &twin.status)?,
                key => {
                    document.has_other_sections |= !USUAL_KEYS.contains(&key);
                    cursor.value()?;
                }
            }
            Ok(())
        })?;
        Ok(document)
    }

    /// The top-level keys beside the usual ones, such as `data`.
    pub fn other_sections(&self) -> Object<'a> {
        if !self.has_other_sections {
            return Object::default();
        }
        USUAL_KEYS.iter().fold(Object::split(self.json), |object, key| object.without(key))
    }

    pub fn path_to(&self, value: Json<'_>) -> Option<Path<'a>> {
        Path::between(self.json, value)
    }
}
