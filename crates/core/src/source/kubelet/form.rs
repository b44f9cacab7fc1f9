//! The forms of text that the kubelet parses as it starts.

use std::borrow::Cow;

use crate::release::{Fact, Holds};
use crate::selector::{check_key, check_value};
use crate::source::flaw::{choose, write};
use crate::source::units::{self, quantity};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Any,
    OneOf(&'static [&'static str]),
    /// A quantity above zero, or a percentage.
    Threshold,
    /// A quantity, or a percentage above zero.
    Reclaim,
    GracePeriod,
    /// A quantity that is not negative.
    Reservation,
    LogSize,
    CpuSet,
    Sysctl,
    CipherSuite,
    WholePercentage,
    Boolean,
    /// A number of NUMA nodes, no lower than the default.
    NumaLimit,
    /// `memory`, or a size of huge pages.
    MemoryKind,
    LabelKey,
    LabelValue,
    /// An absolute path in ASCII, with no needless part.
    CleanPath,
    /// No text will do.
    Unset,
}

/// What a text should have been, such as "a duration", and how to put it right.
pub(super) struct Misfit {
    pub expected: &'static str,
    pub remedy: Cow<'static, str>,
    /// The releases on which it is one, unless it is on all.
    pub only_where: Option<(Fact, Holds)>,
}

/// As Go spells them.
pub(super) const TRUE: [&str; 6] = ["true", "True", "TRUE", "t", "T", "1"];
const FALSE: [&str; 6] = ["false", "False", "FALSE", "f", "F", "0"];

/// The suites that Go knows, after the key exchange that [`is_cipher_suite`] takes off.
const RSA_CIPHERS: [&str; 7] = [
    "AES_128_GCM_SHA256",
    "AES_256_GCM_SHA384",
    "AES_128_CBC_SHA",
    "AES_256_CBC_SHA",
    "AES_128_CBC_SHA256",
    "RC4_128_SHA",
    "3DES_EDE_CBC_SHA",
];

impl Form {
    /// `None` if the kubelet takes the text.
    pub fn misfit(self, text: &str) -> Option<Misfit> {
        match self {
            _ if !self.fits(text) => Some(self.explain(text)),
            Self::OneOf(_) => unknown_to_some(text),
            _ => None,
        }
    }

    fn fits(self, text: &str) -> bool {
        let amount = || quantity(text).map(|quantity| quantity.value);
        let percentage = || quantity(text.trim_end_matches('%')).map(|share| share.value);
        match self {
            Self::Any => true,
            Self::OneOf(values) => values.contains(&text),
            Self::Threshold if text.ends_with('%') => {
                percentage().is_some_and(|share| (0.0..=100.0).contains(&share))
            }
            Self::Threshold => amount().is_some_and(|amount| amount > 0.0),
            Self::Reclaim if text.ends_with('%') => percentage().is_some_and(|share| share > 0.0),
            Self::Reclaim | Self::Reservation => amount().is_some_and(|amount| amount >= 0.0),
            Self::GracePeriod => units::seconds(text).is_some_and(|seconds| seconds >= 0.0),
            Self::LogSize => quantity(text).is_some_and(|size| size.is_integer),
            Self::CpuSet => text.split(',').all(is_cpu_range),
            Self::Sysctl => is_sysctl_pattern(text) && is_namespaced(text),
            Self::CipherSuite => is_cipher_suite(text),
            Self::WholePercentage => {
                let share = text.trim_end_matches('%').parse::<i64>();
                text.ends_with('%') && share.is_ok_and(|share| (0..=100).contains(&share))
            }
            Self::Boolean => TRUE.contains(&text) || FALSE.contains(&text),
            Self::NumaLimit => text.parse().is_ok_and(|nodes: i64| nodes >= 8),
            Self::MemoryKind => text == "memory" || text.starts_with("hugepages-"),
            Self::LabelKey => check_key(text).is_ok(),
            Self::LabelValue => check_value(text).is_ok(),
            Self::CleanPath => is_clean_path(text),
            Self::Unset => false,
        }
    }

    #[cold]
    fn explain(self, text: &str) -> Misfit {
        let amount = |example: &'static str| {
            let meant = units::quantity_meant(text).filter(|meant| self.fits(meant));
            meant.map_or(example.into(), |meant| write(&meant))
        };
        let (expected, remedy) = match self {
            Self::Any => ("text", "".into()),
            Self::OneOf(values) => ("known to the kubelet", choose(text, values)),
            Self::Threshold => (
                "a quantity above 0 or a percentage up to 100%",
                amount("Write one such as \"500Mi\" or \"10%\", or \"0%\" to turn it off."),
            ),
            Self::Reclaim => (
                "a quantity of 0 or more, or a percentage above 0%",
                amount("Write one such as \"500Mi\" or \"5%\"."),
            ),
            Self::Reservation => {
                ("a quantity of 0 or more", amount("Write one such as \"500m\" or \"1Gi\"."))
            }
            Self::GracePeriod => ("a duration of 0 or more", units::duration_remedy(text).into()),
            Self::LogSize => {
                ("a quantity without decimals", amount("Write one such as \"100Mi\"."))
            }
            Self::CpuSet => {
                ("a list of CPUs", "Write rising ranges with no spaces, as in \"0-1,32-33\".".into())
            }
            Self::Sysctl if is_sysctl_pattern(text) => (
                "a sysctl that a pod can have to itself",
                "Keep to net.*, fs.mqueue.*, kernel.msg*, kernel.shm* and kernel.sem; set others with a Tuned.".into(),
            ),
            Self::Sysctl => (
                "the name of a sysctl",
                "Write one name alone, such as \"net.core.somaxconn\"; each pod gives its value.".into(),
            ),
            Self::CipherSuite => (
                "a cipher suite that Go knows",
                "Write IANA names, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, or use spec.tlsSecurityProfile.".into(),
            ),
            Self::WholePercentage => ("a whole percentage", "Write one such as \"50%\".".into()),
            Self::Boolean => ("true or false", "Write \"true\" or \"false\".".into()),
            Self::NumaLimit => ("a whole number of 8 or more", write("8")),
            Self::MemoryKind => ("a kind of memory", "Write \"memory\".".into()),
            Self::LabelKey => ("a valid key", "Write one such as \"example.com/gpu\".".into()),
            Self::LabelValue => ("a valid value", "Keep to letters, digits, dashes and dots.".into()),
            Self::CleanPath => ("a plain absolute path", "Write one such as \"/var/log/pods\", with no slash at its end.".into()),
            Self::Unset => ("for a config to set", "Remove it.".into()),
        };
        Misfit { expected, remedy, only_where: None }
    }
}

/// The misfit of a word that only some releases know.
fn unknown_to_some(word: &str) -> Option<Misfit> {
    let only_where = match word {
        "UnlimitedSwap" => (Fact::KubeletHasNoSwap, Holds::Yes),
        "NoSwap" => (Fact::KubeletHasNoSwap, Holds::No),
        "containerfs.available" | "containerfs.inodesFree" => {
            (Fact::KubeletHasContainerSignals, Holds::No)
        }
        "distribute-cpus-across-cores"
        | "max-allowable-numa-nodes"
        | "kube-reserved-compressible"
        | "system-reserved-compressible" => (Fact::KubeletHasValuesOf1_31, Holds::No),
        "prefer-align-cpus-by-uncorecache" | "strict-cpu-reservation" => {
            (Fact::KubeletHasValuesOf1_32, Holds::No)
        }
        _ => return None,
    };
    let (expected, remedy) = ("known to the kubelet", "Remove it.".into());
    Some(Misfit { expected, remedy, only_where: Some(only_where) })
}

fn is_cpu_range(range: &str) -> bool {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    matches!((first.parse::<i64>(), last.parse::<i64>()), (Ok(first), Ok(last)) if first <= last)
}

fn is_clean_path(text: &str) -> bool {
    let is_clean = |parts: &str| parts.split('/').all(|part| !matches!(part, "" | "." | ".."));
    text == "/" || text.is_ascii() && text.strip_prefix('/').is_some_and(is_clean)
}

fn is_sysctl_pattern(text: &str) -> bool {
    let is_in_name =
        |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b'/');
    text.strip_suffix('*').unwrap_or(text).bytes().all(is_in_name) && !text.ends_with(['.', '/'])
}

fn is_namespaced(pattern: &str) -> bool {
    let name = pattern.trim_end_matches('*').replace('/', ".");
    let prefixes = ["net.", "fs.mqueue.", "kernel.msg", "kernel.shm"];
    name == "kernel.sem" || prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn is_cipher_suite(name: &str) -> bool {
    const CHACHA: [&str; 2] = ["CHACHA20_POLY1305_SHA256", "CHACHA20_POLY1305"];
    match name.split_once("_WITH_") {
        Some(("TLS_RSA", cipher)) => RSA_CIPHERS.contains(&cipher),
        Some(("TLS_ECDHE_ECDSA", "3DES_EDE_CBC_SHA")) => false,
        Some(("TLS_ECDHE_RSA" | "TLS_ECDHE_ECDSA", cipher)) => {
            RSA_CIPHERS.contains(&cipher) || CHACHA.contains(&cipher)
        }
        Some(_) => false,
        None => matches!(
            name.strip_prefix("TLS_"),
            Some("AES_128_GCM_SHA256" | "AES_256_GCM_SHA384" | "CHACHA20_POLY1305_SHA256")
        ),
    }
}
