//! Builds trees from the YAML parser's events: anchors, merge keys, and the limits on both.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput};
use serde_json::Value;

use super::tree::duplicate_key;
use super::{Content, MAX_DEPTH, Tree, scalar, too_deep};
use crate::{InputError, Source};

/// How much the aliases of one file may add to it, as [`Measured::bytes`] counts.
const MAX_ALIAS_BYTES: usize = 64 << 20;
const BYTES_PER_VALUE: usize = 32;
const TEMPLATE: &str = "has an unrendered template; render it first, as with helm template";

pub(super) fn documents(source: &Source) -> Vec<Result<Tree, InputError>> {
    let mut reader = Reader {
        source,
        parser: Parser::new_from_str(source.text()),
        anchors: HashMap::new(),
        alias_bytes: 0,
        fault: None,
    };
    let mut documents = Vec::new();
    loop {
        match (reader.document(), reader.fault.take()) {
            (Ok(None), _) => return documents,
            (Ok(Some(tree)), fault) => documents.push(fault.map_or(Ok(tree), Err)),
            (Err(error), fault) => {
                documents.push(Err(fault.unwrap_or(error)));
                return documents;
            }
        }
    }
}

pub(super) fn starts_with_template(text: &str) -> bool {
    ["{{", "{%"].iter().any(|mark| text.trim_start().starts_with(mark))
}

/// A tree, and its size once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    tree: Tree,
    bytes: usize,
    height: usize,
}

impl Measured {
    fn new(line: usize, content: Content, bytes: usize) -> Self {
        Self { tree: Tree { line, content }, bytes: BYTES_PER_VALUE + bytes, height: 0 }
    }

    fn adopt(&mut self, child: Self) -> Tree {
        self.bytes = self.bytes.saturating_add(child.bytes);
        self.height = self.height.max(child.height + 1);
        child.tree
    }
}

struct Reader<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Measured>,
    alias_bytes: usize,
    /// The first fault of this document that leaves the later ones readable.
    fault: Option<InputError>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), InputError> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Ok((Event::stream_end(), 0)),
        }
    }

    /// The parser sees a symptom, often a line after the cause.
    fn syntax_error(&self, error: &ScanError) -> InputError {
        let (source, line) = (self.source, error.marker().line());
        let mut nearby = (line.saturating_sub(2)..=line).rev();
        let is_template = |n: &usize| {
            starts_with_template(source.line(*n)) || (*n == line && source.line(*n).contains("{{"))
        };
        let is_tabbed = |n: &usize| source.line(*n).trim_start_matches(' ').starts_with('\t');
        if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
            source.error(line, too_deep())
        } else if let Some(line) = nearby.find(is_template) {
            source.error(line, TEMPLATE)
        } else if let Some(line) = (line..=line + 1).find(is_tabbed) {
            source.error(line, "is indented with a tab, which YAML forbids; use spaces")
        } else if let Some(line) =
            (line.saturating_sub(1)..=line).find(|n| source.line(*n).contains('\u{a0}'))
        {
            source.error(line, "has a no-break space, which is no space to YAML; retype it")
        } else {
            source.error(line, format_args!("invalid YAML: {}", error.info()))
        }
    }

    fn note(&mut self, line: usize, message: &str) {
        self.fault.get_or_insert_with(|| self.source.error(line, message));
    }

    fn document(&mut self) -> Result<Option<Tree>, InputError> {
        self.anchors.clear();
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(None),
                (event, line) if event.is_node() => {
                    return Ok(Some(self.value(event, line, 0)?.tree));
                }
                _ => {}
            }
        }
    }

    fn value(
        &mut self,
        event: Event<'a>,
        line: usize,
        depth: usize,
    ) -> Result<Measured, InputError> {
        let anchor = event.anchor_id();
        let value = match event {
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, line, depth)?,
            Event::Scalar { value, style, tag, .. } => {
                let is_typed = match tag.as_deref().map(|tag| tag.core_suffix()) {
                    Some(Some("int" | "float" | "bool" | "null")) => true,
                    Some(_) => false,
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let typed = if is_typed { scalar::resolve(&value) } else { Value::from(&*value) };
                Measured::new(line, Content::Scalar(typed), value.len())
            }
            _ if depth == MAX_DEPTH => return Err(self.source.error(line, too_deep())),
            Event::SequenceStart { .. } => self.list(line, depth + 1)?,
            Event::MappingStart { .. } => self.map(line, depth + 1)?,
            _ => return Err(self.source.error(line, "invalid YAML: a value is missing")),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Measured, InputError> {
        let Some(value) = self.anchors.get(&anchor) else {
            return Err(self
                .source
                .error(line, "has an alias inside its own anchor, or to another document"));
        };
        self.alias_bytes = self.alias_bytes.saturating_add(value.bytes);
        if self.alias_bytes > MAX_ALIAS_BYTES {
            let limit = MAX_ALIAS_BYTES >> 20;
            return Err(self.source.error(
                line,
                format_args!("has aliases that expand over the limit of {limit} MiB"),
            ));
        }
        if depth + value.height > MAX_DEPTH {
            return Err(self.source.error(line, too_deep()));
        }
        Ok(value.clone())
    }

    fn list(&mut self, line: usize, depth: usize) -> Result<Measured, InputError> {
        let (mut list, mut items) =
            (Measured::new(line, Content::Scalar(Value::Null), 0), Vec::new());
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                (event, line) => items.push(list.adopt(self.value(event, line, depth)?)),
            }
        }
        list.tree.content = Content::List(items.into());
        Ok(list)
    }

    fn map(&mut self, line: usize, depth: usize) -> Result<Measured, InputError> {
        let mut map = Measured::new(line, Content::Scalar(Value::Null), 0);
        let (mut members, mut merged) = (Vec::new(), Vec::new());
        loop {
            let (event, line) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let spelling = event.scalar().map(|(text, _)| text.to_owned());
            let key = map.adopt(self.value(event, line, depth)?);
            let (event, value_line) = self.next()?;
            let value = Tree { line, ..map.adopt(self.value(event, value_line, depth)?) };
            match spelling.or_else(|| key.text(&[]).map(str::to_owned)) {
                _ if is_merge => merged.push(value),
                Some(key) => members.push((key, value)),
                // `{{ x }}` is a map whose key is a map.
                None if self.source.line(line).contains("{{") => self.note(line, TEMPLATE),
                None => self.note(line, "has a key that is not a string"),
            }
        }
        if let Some((line, message)) = duplicate_key(&members) {
            self.note(line, &message);
        }
        if !merged.is_empty() {
            self.merge(&mut members, &merged);
        }
        map.tree.content = Content::Map(members.into());
        Ok(map)
    }

    /// A map's own keys beat merged ones, and an earlier merge beats a later one.
    fn merge(&mut self, members: &mut Vec<(String, Tree)>, merged: &[Tree]) {
        let mut taken: HashSet<String> = members.iter().map(|(key, _)| key.clone()).collect();
        for map in merged.iter().flat_map(|tree| match &tree.content {
            Content::List(maps) => maps,
            _ => std::slice::from_ref(tree),
        }) {
            if !matches!(map.content, Content::Map(_)) {
                self.note(map.line, "has a merge key (<<) whose value is not a map");
            }
            members
                .extend(map.members().iter().filter(|(key, _)| taken.insert(key.clone())).cloned());
        }
    }
}
