//! Reads an admission request in one pass, by borrowing.

use crate::json::{Cursor, Json, Malformed};
use crate::request::document::Document;

/// Why some bytes are not an admission request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// The bytes are not text.
    #[error("the request is not UTF-8 at byte {0}")]
    NotUtf8(usize),
    /// The text is not one JSON object.
    #[error("the request is not a well-formed JSON object at byte {0}")]
    NotJson(usize),
    /// A field that every request has is missing or has the wrong form.
    #[error("the request has no readable {0}")]
    Missing(&'static str),
}

impl RequestError {
    pub(crate) fn path(&self) -> &'static str {
        match self {
            Self::NotUtf8(_) | Self::NotJson(_) => "request",
            Self::Missing(field) => field,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Request<'a> {
    pub kind: Json<'a>,
    pub resource: Json<'a>,
    pub operation: Json<'a>,
    pub options: Json<'a>,
    pub dry_run: Json<'a>,
    pub subresource: Json<'a>,
    pub user_info: Json<'a>,
    pub sent: Document<'a>,
    pub stored: Document<'a>,
}

/// An AdmissionReview, Kubewarden's payload, or a bare request.
#[derive(Debug, Default)]
pub(crate) struct Envelope<'a> {
    pub request: Request<'a>,
    pub settings: Json<'a>,
}

impl<'a> Envelope<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, RequestError> {
        let text = simdutf8::compat::from_utf8(bytes)
            .map_err(|error| RequestError::NotUtf8(error.valid_up_to()))?;
        Self::read(&mut Cursor::new(text)).map_err(|Malformed(at)| RequestError::NotJson(at))
    }

    fn read(cursor: &mut Cursor<'a>) -> Result<Self, Malformed> {
        let mut envelope = Self::default();
        let mut wrapped = None;
        cursor.members(|key, cursor| {
            match &*key {
                "request" if cursor.peek() == b'{' => {
                    let request = wrapped.insert(Request::default());
                    cursor.members(|key, cursor| request.read_field(&key, cursor))?;
                }
                "settings" => envelope.settings = cursor.value()?,
                key => envelope.request.read_field(key, cursor)?,
            }
            Ok(())
        })?;
        cursor.finish()?;
        if let Some(request) = wrapped {
            envelope.request = request;
        }
        Ok(envelope)
    }
}

impl<'a> Request<'a> {
    fn read_field(&mut self, key: &str, cursor: &mut Cursor<'a>) -> Result<(), Malformed> {
        match key {
            "kind" => self.kind = cursor.value()?,
            "operation" => self.operation = cursor.value()?,
            "resource" => self.resource = cursor.value()?,
            "options" => self.options = cursor.value()?,
            "dryRun" => self.dry_run = cursor.value()?,
            "subResource" => self.subresource = cursor.value()?,
            "userInfo" => self.user_info = cursor.value()?,
            "object" => self.sent = Document::read(cursor, &self.stored)?,
            "oldObject" => self.stored = Document::read(cursor, &self.sent)?,
            _ => drop(cursor.value()?),
        }
        Ok(())
    }
}
