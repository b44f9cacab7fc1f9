//! Decodes a file's source, as the node's daemon does.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use super::{Nodes, Parser, Unsound};
use crate::config::ignition::data_of;
use crate::json::Json;
use crate::release::Unjudged;
use crate::secrets::{DIGEST_PREFIX, digest_in};

/// For one config. They keep a review within its time, whatever the files unpack to.
const MAX_UNPACKED_BYTES: u64 = 8 << 20;
const MAX_PARSED_BYTES: usize = 512 << 10;
/// For one file. Parsing can take fifty times its size in memory.
const MAX_PARSED_FILE_BYTES: usize = 64 << 10;

const TOO_LARGE: Unsound = Unsound::Unjudged(Unjudged::LargeFile);

pub(super) const FATAL_ENDING: &str = "-fatal";
pub(super) const UNJUDGED_ENDING: &str = "-unjudged";

#[derive(Default)]
pub(super) struct Decoder {
    unpacked_bytes: u64,
    parsed_bytes: usize,
}

impl Decoder {
    pub fn check(
        &mut self,
        source: Json<'_>,
        compression: &str,
        parser: Option<Parser>,
        nodes: &Nodes<'_>,
    ) -> Result<(), Unsound> {
        // Ignition's own checks have shown that such a source can be decoded.
        if parser.is_none() && compression.is_empty() && source.source().starts_with("\"data:") {
            return Ok(());
        }
        let source = source.as_str().unwrap_or_default();
        if let Some(verdict) = verdict_of_stand_in(&source) {
            return verdict;
        }
        let mut bytes = decoded(&source)?;
        if !compression.is_empty() {
            bytes = self.unpack(&bytes)?;
        }
        let Some(parse) = parser else { return Ok(()) };
        if bytes.len() > MAX_PARSED_FILE_BYTES.min(MAX_PARSED_BYTES - self.parsed_bytes) {
            return Err(TOO_LARGE);
        }
        self.parsed_bytes += bytes.len();
        // Go's JSON takes stray bytes in a string, and its YAML reads UTF-16.
        let text = String::from_utf8(bytes).map_err(|_| Unsound::Unjudged(Unjudged::OddFile))?;
        parse(&text, nodes)
    }

    /// Keeps a byte more than can be parsed, and reads the rest for its checksum.
    fn unpack(&mut self, packed: &[u8]) -> Result<Vec<u8>, Unsound> {
        if !packed.starts_with(&[0x1f, 0x8b]) {
            let problem = "is not compressed, though compression is gzip";
            return Err(Unsound::Fatal(problem.into(), "Remove compression, or gzip the data."));
        }
        let mut reader = MultiGzDecoder::new(packed).take(MAX_UNPACKED_BYTES - self.unpacked_bytes);
        let mut start = Vec::new();
        let kept = (&mut reader).take(MAX_PARSED_FILE_BYTES as u64 + 1).read_to_end(&mut start);
        let outcome = kept.and_then(|_| io::copy(&mut reader, &mut io::sink()));
        self.unpacked_bytes = MAX_UNPACKED_BYTES - reader.limit();
        match outcome {
            Ok(_) if reader.limit() == 0 => Err(TOO_LARGE),
            Ok(_) => Ok(start),
            Err(_) => Err(Unsound::Fatal(
                "has gzip data that is damaged or cut short".into(),
                "Compress and encode the file again.",
            )),
        }
    }
}

/// `None` unless it is what a redacted dump has in place of a file, which was judged then.
fn verdict_of_stand_in(url: &str) -> Option<Result<(), Unsound>> {
    let data = url.strip_prefix("data:,").filter(|data| data.starts_with(DIGEST_PREFIX))?;
    Some(match data.strip_prefix(digest_in(data)?)? {
        "" => Ok(()),
        FATAL_ENDING => Err(Unsound::Fatal(
            "was found unreadable for a node before it was redacted".into(),
            "Check the config itself, or use --live, to see why.",
        )),
        UNJUDGED_ENDING => Err(Unsound::Unjudged(Unjudged::RedactedFile)),
        _ => return None,
    })
}

fn decoded(url: &str) -> Result<Vec<u8>, Unsound> {
    data_of(url).ok_or_else(|| match url {
        "" => Unsound::Fatal("is empty".into(), "Write \"data:,\" for an empty file."),
        _ => Unsound::Fatal(
            "is an address, which the node's daemon does not fetch".into(),
            "Put the contents in a data: URL.",
        ),
    })
}
