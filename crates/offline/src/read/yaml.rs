//! Builds trees from the YAML parser's events: anchors, merge keys, and the items of a List.

use std::collections::HashMap;
use std::sync::Arc;

use granit_parser::{Event, ScalarStyle, Span};
use serde_json::Value;

use super::dialect::{self, Events, Section};
use super::limits::{BYTES_PER_MAP, MAX_DEPTH, Measured, ObjectSize, too_deep};
use super::symptoms::{self, TEMPLATE};
use super::tree::{Strings, duplicate_key};
use super::{Cause, Content, Lists, Piece, Sink, Tree, Unreadable};
use super::{is_typed, scalar};
use crate::{InputError, Source};

type Fault = (Cause, InputError);

pub(super) fn read(source: &Source, lists: Lists, sink: Sink<'_>) {
    let mut strings = Strings::default();
    for section in dialect::sections(source.text()) {
        let mut parser = YamlParser {
            source,
            section: &section,
            events: section.events(),
            lists,
            sink: &mut *sink,
            strings: &mut strings,
            size: ObjectSize::default(),
            anchors: HashMap::new(),
            span: Span::default(),
            unread: 1,
            fault: None,
        };
        if let Err(fault) = parser.document() {
            let (cause, error) = parser.fault.take().unwrap_or(fault);
            (parser.sink)(Piece::Unreadable(Unreadable { error, cause, text: &section.text }));
        }
    }
}

struct YamlParser<'a> {
    source: &'a Source,
    section: &'a Section<'a>,
    events: Events<'a>,
    lists: Lists,
    sink: Sink<'a>,
    strings: &'a mut Strings,
    size: ObjectSize,
    anchors: HashMap<usize, Measured>,
    /// Of the last event.
    span: Span,
    /// The first of the section's lines that may still hold the cause of an error.
    unread: usize,
    /// The first fault of this object that leaves the later ones readable.
    fault: Option<Fault>,
}

impl<'a> YamlParser<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Fault> {
        let in_file = |line| self.source.line_in_file(self.section.line_in_source(line));
        match self.events.next() {
            Some(Ok((event, span))) => {
                match event.scalar() {
                    Some((_, ScalarStyle::Plain { .. })) => self.unread = span.start.line(),
                    Some(_) => self.unread = span.end.line(),
                    None => {}
                }
                self.span = span;
                Ok((event, in_file(span.start.line())))
            }
            Some(Err(error)) => {
                let (unread, line) = (in_file(self.unread), in_file(error.marker().line()));
                Err(symptoms::diagnose(self.source, &error, unread, line))
            }
            None => Ok((Event::stream_end(), 0)),
        }
    }

    fn malformed(&self, line: usize, message: impl std::fmt::Display) -> Fault {
        (Cause::Malformed, self.source.error(line, message))
    }

    fn note(&mut self, line: usize, message: &str) {
        if self.fault.is_none() {
            self.fault = Some(self.malformed(line, message));
        }
    }

    /// kubectl reads one document from a section, and drops any other in silence.
    fn document(&mut self) -> Result<(), Fault> {
        if let Some(line) = self.section.bad_separator {
            return Err(symptoms::bad_separator(self.source, self.source.line_in_file(line)));
        }
        let mut is_first = true;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(()),
                (event, line) if event.is_node() && std::mem::take(&mut is_first) => {
                    let read = self.object(event, line, 0)?;
                    (self.sink)(read.map_or_else(Piece::Unreadable, Piece::Document));
                }
                (event, line) if event.is_node() => {
                    let message =
                        "has a document that kubectl would pass over; put a line of --- before it";
                    return Err(self.malformed(line, message));
                }
                _ => {}
            }
        }
    }

    /// Reads a document or an item. After an unreadable one, unlike an error, the parser can go on.
    fn object(
        &mut self,
        event: Event<'a>,
        line: usize,
        depth: usize,
    ) -> Result<Result<Tree, Unreadable<'a>>, Fault> {
        let start = self.span.start.byte_offset();
        self.size = ObjectSize::starting_at(start.unwrap_or(0), line);
        let is_list = matches!(event, Event::SequenceStart { .. }) && event.anchor_id().is_none();
        let tree = match (is_list && depth == 0).then(|| self.lists.bare_heading()).flatten() {
            Some(list) => self.items(line, &list, 1)?.tree,
            None => self.value(event, line, depth)?.tree,
        };
        let Some((cause, error)) = self.fault.take() else {
            return Ok(Ok(tree));
        };
        let whole: &'a str = &self.section.text;
        let range = start.zip(self.span.end.byte_offset());
        let text = range.and_then(|(start, end)| whole.get(start..end)).unwrap_or(whole);
        Ok(Err(Unreadable { error, cause, text }))
    }

    fn value(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Measured, Fault> {
        let value = self.node(event, line, depth)?;
        let end = self.span.end.byte_offset().unwrap_or(0);
        self.size.add_value(end).map_err(|limit| self.malformed(self.size.line, limit))?;
        Ok(value)
    }

    /// A key or a value.
    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Measured, Fault> {
        let anchor = event.anchor_id();
        let value = match event {
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, line, depth)?,
            Event::Scalar { value, style, tag, .. } => {
                let is_typed = match tag.as_deref().map(|tag| tag.core_suffix()) {
                    Some(Some("int" | "float" | "bool" | "null")) => true,
                    Some(_) => false,
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let content = match is_typed.then(|| scalar::resolve(&value)).flatten() {
                    Some(typed) => Content::Scalar(typed.into()),
                    None => self.strings.value(&value),
                };
                Measured::new(line, content, value.len())
            }
            _ if depth == MAX_DEPTH => return Err(self.malformed(line, too_deep())),
            Event::SequenceStart { .. } => self.list(line, depth + 1)?,
            Event::MappingStart { .. } => self.map(line, depth + 1)?,
            _ => return Err(self.malformed(line, "invalid YAML: a value is missing")),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Measured, Fault> {
        let Some(value) = self.anchors.get(&anchor).cloned() else {
            let message = "has an alias inside its own anchor, or to another document";
            return Err(self.malformed(line, message));
        };
        let in_file = self.source.expansion().add_alias(&value);
        self.size.add_alias(&value).and(in_file).map_err(|limit| self.malformed(line, limit))?;
        if depth + value.height > MAX_DEPTH {
            return Err(self.malformed(line, too_deep()));
        }
        Ok(value)
    }

    fn list(&mut self, line: usize, depth: usize) -> Result<Measured, Fault> {
        let (mut list, mut items) = (Measured::new(line, self.strings.value(""), 0), Vec::new());
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                (event, line) => items.push(list.adopt(self.value(event, line, depth)?)),
            }
        }
        list.tree.content = Content::List(items.into());
        Ok(list)
    }

    /// Hands on each item whose type is known, and gives a list of the others.
    fn items(&mut self, line: usize, list: &Tree, depth: usize) -> Result<Measured, Fault> {
        let mut untyped = Vec::new();
        loop {
            let (event, item_line) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                self.size =
                    ObjectSize::starting_at(self.span.end.byte_offset().unwrap_or(0), item_line);
                return Ok(Measured::new(line, Content::List(untyped.into()), 0));
            }
            match self.object(event, item_line, depth)? {
                Ok(tree) if !is_typed(&tree, list) => untyped.push(tree),
                Ok(tree) => (self.sink)(Piece::Item { tree, list: list.clone() }),
                Err(unreadable) => (self.sink)(Piece::Unreadable(unreadable)),
            }
        }
    }

    fn map(&mut self, line: usize, depth: usize) -> Result<Measured, Fault> {
        let mut map = Measured::new(line, self.strings.value(""), BYTES_PER_MAP);
        let (mut members, mut merges) = (Vec::new(), Vec::new());
        loop {
            let (event, line) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.key(event, line, depth, &mut map)?;
            let (event, value_line) = self.next()?;
            let is_list = matches!(event, Event::SequenceStart { .. });
            let may_be_items = is_list && depth == 1 && event.anchor_id().is_none();
            let heading = key.as_ref().filter(|_| may_be_items && self.fault.is_none());
            let value = match heading.and_then(|key| self.lists.heading(key, &members)) {
                Some(list) => self.items(value_line, &list, depth + 1)?,
                None => self.value(event, value_line, depth)?,
            };
            let value = Tree { line, ..map.adopt(value) };
            match key {
                _ if is_merge => merges.push((members.len(), value)),
                Some(key) => members.push((key, value)),
                None => {}
            }
        }
        if let Some((line, message)) = duplicate_key(&members) {
            self.note(line, &message);
        }
        if !merges.is_empty() {
            members = dialect::merged(&members, &merges).unwrap_or_else(|line| {
                self.note(line, "has a merge key (<<) whose value is not a map");
                Vec::new()
            });
        }
        map.tree.content = Content::Map(members.into());
        Ok(map)
    }

    fn key(
        &mut self,
        event: Event<'a>,
        line: usize,
        depth: usize,
        map: &mut Measured,
    ) -> Result<Option<Arc<str>>, Fault> {
        // `{{ x }}` is a map whose key is a map.
        let before = self.span.start.byte_offset().and_then(|at| self.section.text.get(..at));
        let is_action = matches!(event, Event::MappingStart { .. })
            && before.is_some_and(|before| before.ends_with('{'));
        if is_action && self.fault.is_none() {
            self.fault = Some((Cause::Template, self.source.error(line, TEMPLATE)));
        }
        let key = match map.adopt(self.node(event, line, depth)?).scalar() {
            Some(Value::String(text)) => Some(self.strings.key(text)),
            // kubectl types a key too, so `on` becomes "true".
            Some(typed) if !typed.is_null() => Some(self.strings.key(&typed.to_string())),
            _ => None,
        };
        if key.is_none() {
            self.note(line, "has a key that is not a string");
        }
        Ok(key)
    }
}
