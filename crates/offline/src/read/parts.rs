//! Cuts a stream into parts that can each be read alone, so that a file of any size takes little
//! memory and many cores. A part of a List is a List: the heading, and some of the items.

use std::io::Read;

use super::boundaries::{Boundary, Scanner};
use super::limits::{MAX_OBJECT_BYTES, too_large};
use super::{Lists, Piece, dialect, pieces};
use crate::source::{Encoding, Excerpt, Position, not_text};
use crate::{InputError, MAX_BYTES, Source};

const PART_BYTES: usize = 256 << 10;
/// What stands before a List's items is repeated in each part.
const MAX_HEADING_BYTES: usize = 4 << 10;

/// The parts of one file, in order. A small file is one part, and nothing follows an error.
///
/// ```
/// use statusguard_offline::{Dump, Parts, Source};
///
/// let stream = "apiVersion: v1\nitems: []\nkind: List".as_bytes();
/// let mut dump = Dump::default();
/// for part in Parts::new(Source::decode("pods.yaml", "")?, stream) {
///     assert_eq!(dump.read(&part?), []);
/// }
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
pub struct Parts<R> {
    /// What each part is made from: the file's name, and no text.
    file: Source,
    stream: R,
    part_bytes: usize,
    encoding: Option<Encoding>,
    undecoded: Vec<u8>,
    /// What has been decoded and is in no part yet, and where it begins.
    text: String,
    position: Position,
    scanner: Scanner,
    scanned: usize,
    /// Where the document begins in `text`, and its items if they can be cut.
    document: usize,
    items: Option<Items>,
    /// What stands before the items, once some of them have been cut off.
    heading: Option<Heading>,
    progress: Progress,
}

#[derive(Clone, Copy)]
struct Items {
    first: usize,
    latest: usize,
}

struct Heading {
    text: Excerpt,
    /// What makes a whole List of the heading and some items.
    ending: &'static str,
}

#[derive(PartialEq, Eq)]
enum Progress {
    Reading,
    AllRead,
    Done,
}

impl<R: Read> Parts<R> {
    /// Each part gets the name and the path of `file`, whose own text does not count.
    pub fn new(file: Source, stream: R) -> Self {
        Self::of_size(file, stream, PART_BYTES)
    }

    pub(super) fn of_size(file: Source, stream: R, part_bytes: usize) -> Self {
        Self {
            file,
            stream,
            part_bytes,
            encoding: None,
            undecoded: Vec::new(),
            text: String::new(),
            position: Position::START,
            scanner: Scanner::default(),
            scanned: 0,
            document: 0,
            items: None,
            heading: None,
            progress: Progress::Reading,
        }
    }

    fn next_part(&mut self) -> Result<Source, InputError> {
        loop {
            while let Some((boundary, at)) = self.scanner.next(&self.text, &mut self.scanned) {
                if let Some(part) = self.cut(boundary, at) {
                    return Ok(part);
                }
            }
            if self.progress == Progress::AllRead {
                return Ok(self.last_part());
            }
            self.refuse_too_much()?;
            self.read_more()?;
        }
    }

    fn refuse_too_much(&self) -> Result<(), InputError> {
        let latest = self.items.map(|items| items.latest);
        match latest.filter(|latest| self.text.len() - latest > MAX_OBJECT_BYTES) {
            Some(latest) => {
                let item = self.text.len() - self.text[latest..].trim_start().len();
                Err(self.file.error(self.position.after(&self.text[..item]).line, too_large()))
            }
            None if self.text.len() + self.undecoded.len() > MAX_BYTES => {
                let problem = format!(
                    "has a document over the limit of {} MiB that cannot be read item by item; \
                     get it again, as kubectl prints it",
                    MAX_BYTES >> 20
                );
                Err(self.file.error(self.position.after(&self.text[..self.document]).line, problem))
            }
            None => Ok(()),
        }
    }

    fn read_more(&mut self) -> Result<(), InputError> {
        // A long line is searched again after each read, so the reads grow with it.
        let waiting = self.undecoded.len() + self.text.len().saturating_sub(self.scanned);
        let wanted = self.part_bytes.max(waiting / 2);
        self.undecoded.reserve_exact(wanted);
        let read = (&mut self.stream).take(wanted as u64).read_to_end(&mut self.undecoded);
        if read.map_err(|error| InputError::new(self.file.name(), error))? < wanted {
            self.progress = Progress::AllRead;
        }
        let encoding = match self.encoding {
            Some(known) => known,
            None => *self.encoding.insert(Encoding::of(self.file.name(), &self.undecoded)?),
        };
        let end = match self.progress {
            Progress::Reading => encoding.decodable(&self.undecoded),
            _ => self.undecoded.len(),
        };
        let rest = self.undecoded.split_off(end);
        let decoded = encoding.decode(std::mem::replace(&mut self.undecoded, rest));
        self.text += &decoded.map_err(|fault| {
            not_text(self.file.name(), self.position.after(&self.text).line + fault.line - 1)
        })?;
        Ok(())
    }

    fn cut(&mut self, boundary: Boundary, at: usize) -> Option<Source> {
        match boundary {
            Boundary::Document => {
                (self.items, self.document) = (None, at);
                let is_due = self.heading.is_some() || at >= self.part_bytes;
                return is_due.then(|| self.documents_until(at));
            }
            Boundary::FirstItem if self.heading.is_none() => {
                self.items = Some(Items { first: at, latest: at });
            }
            Boundary::NextItem => {
                let items = self.items.as_mut()?;
                items.latest = at;
                let first = items.first;
                return (at - first >= self.part_bytes).then(|| self.items_until(first, at))?;
            }
            // The parser will name the fault, and nothing follows one in JSON.
            Boundary::EndOfJson if self.heading.is_some() => return Some(self.last_part()),
            _ => self.items = None,
        }
        None
    }

    fn last_part(&mut self) -> Source {
        self.progress = Progress::Done;
        self.documents_until(self.text.len())
    }

    fn documents_until(&mut self, end: usize) -> Source {
        let mut part = self.heading.take().map(|heading| heading.text).unwrap_or_default();
        self.move_text(end, &mut part);
        self.finish(part)
    }

    /// `None` if the rest of the List has to be read as one.
    fn items_until(&mut self, first: usize, end: usize) -> Option<Source> {
        if self.heading.is_none() && self.document > 0 {
            return Some(self.documents_until(self.document));
        }
        // A later item may have an alias to it.
        if !self.scanner.is_json() && dialect::has_anchor(&self.text[..end]) {
            self.items = None;
            return None;
        }
        if self.heading.is_none() {
            let Some(ending) = self.ending(first, end) else {
                self.items = None;
                return None;
            };
            let mut text = Excerpt::default();
            self.move_text(first, &mut text);
            self.heading = Some(Heading { text, ending });
        }
        let Heading { text, ending } = self.heading.as_ref()?;
        let (mut part, ending) = (text.clone(), *ending);
        self.move_text(self.items?.latest, &mut part);
        part.end_items_with(ending);
        Some(self.finish(part))
    }

    /// What must follow these first items, if they are those of a List and their type is known.
    fn ending(&self, first: usize, end: usize) -> Option<&'static str> {
        let heading = Some(&self.text[..first]).filter(|text| text.len() <= MAX_HEADING_BYTES)?;
        // kubectl prints a List's kind last.
        let endings: &[&str] = match (self.scanner.is_json(), heading.contains("items")) {
            (true, true) => &["], \"kind\": \"List\"}", "]}"],
            (false, true) => &["kind: List\n", ""],
            (true, false) => &["]"],
            (false, false) => &[""],
        };
        endings.iter().copied().find(|ending| {
            let mut part = Excerpt::default();
            part.push(&self.text[..end], self.position);
            part.end_items_with(ending);
            let (mut has_typed_items, mut is_list) = (false, false);
            pieces(&self.file.with_text(part), Lists::ItemByItem, &mut |piece| match piece {
                Piece::Item { .. } => has_typed_items = true,
                Piece::Document(_) => is_list = true,
                Piece::Unreadable(_) => {}
            });
            has_typed_items && is_list
        })
    }

    fn move_text(&mut self, end: usize, part: &mut Excerpt) {
        part.push(&self.text[..end], self.position);
        self.position = self.position.after(&self.text[..end]);
        self.text.drain(..end);
        let items = self.items.iter_mut().flat_map(|items| [&mut items.first, &mut items.latest]);
        for offset in items.chain([&mut self.scanned, &mut self.document]) {
            *offset = offset.saturating_sub(end);
        }
    }

    fn finish(&mut self, text: Excerpt) -> Source {
        let part = self.file.with_text(text);
        self.file.continue_file();
        part
    }
}

impl<R: Read> Iterator for Parts<R> {
    type Item = Result<Source, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        let part = (self.progress != Progress::Done).then(|| self.next_part())?;
        Some(part.inspect_err(|_| self.progress = Progress::Done))
    }
}
