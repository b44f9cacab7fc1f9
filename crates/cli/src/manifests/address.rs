//! Where policy-server gets the module from.

use std::fmt;
use std::str::FromStr;

const SCHEMES: [&str; 4] = ["registry", "https", "http", "file"];

/// It displays with its scheme, which may be left out for a registry.
#[derive(Clone)]
pub struct Address {
    scheme: &'static str,
    location: String,
}

impl Address {
    /// The host and its port. A file has none.
    pub fn host(&self) -> Option<&str> {
        self.location.split('/').next().filter(|host| !host.is_empty())
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scheme, location) = text.split_once("://").unwrap_or(("registry", text));
        let scheme = SCHEMES.into_iter().find(|known| *known == scheme);
        let scheme = scheme.ok_or("Kubewarden reads registry://, https://, http:// and file://")?;
        let is_whole = location.split_once('/').is_some_and(|(host, path)| {
            let is_host = !host.starts_with('.') && host.is_empty() == (scheme == "file");
            is_host && !path.is_empty()
        });
        if !is_whole || !location.chars().all(|c| c.is_ascii_graphic()) {
            return Err("expected a host and a path, such as registry.example/statusguard:v1");
        }
        Ok(Self { scheme, location: location.to_owned() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.location)
    }
}
