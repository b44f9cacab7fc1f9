//! A self-signed certificate for loopback.

use std::path::{Path, PathBuf};

/// A certificate and its key, in PEM files.
pub struct Certificate {
    /// The certificate, which is its own authority.
    pub cert: PathBuf,
    /// The private key.
    pub key: PathBuf,
}

impl Certificate {
    /// Writes a new pair into `folder`.
    pub fn generate(folder: &Path) -> Self {
        // kwctl checks an API server that has only an address against the second name.
        let names = ["127.0.0.1", "kubernetes.default.svc"].map(str::to_owned);
        let pair = rcgen::generate_simple_self_signed(names).unwrap();
        let files = Self { cert: folder.join("tls.crt"), key: folder.join("tls.key") };
        std::fs::write(&files.cert, pair.cert.pem()).unwrap();
        std::fs::write(&files.key, pair.signing_key.serialize_pem()).unwrap();
        files
    }
}
