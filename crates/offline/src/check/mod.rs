//! Judges manifests and dumps, by building the request that the API server would send.

mod pitfalls;
mod report;

use serde_json::{Value, json};
use statusguard::{Kind, Settings};

pub use report::{JudgedAs, LocatedFinding, ObjectReport, Report};

use crate::error::shortened;
use crate::read::{self, Manifest};
use crate::{Dump, InputError, Source};

const ORDINARY_USER: &str = "user";
const SOURCE_LINE_CHARS: usize = 160;

/// How a manifest is applied to its live object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update {
    /// As a JSON merge patch (RFC 7386).
    Merge,
    /// Whole, as by `kubectl replace`.
    Replace,
}

/// Checks files. By default the writer is an ordinary user, and the settings are the defaults.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    settings: Settings,
    user: Option<String>,
    groups: Vec<String>,
    live: Option<(Dump, Update)>,
    denies_warnings: bool,
}

impl Checker {
    /// A checker under the policy's settings.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The same with this writer. An empty name means an ordinary user.
    #[must_use]
    pub fn by(self, user: impl Into<String>, groups: Vec<String>) -> Self {
        Self { user: Some(user.into()).filter(|user| !user.is_empty()), groups, ..self }
    }

    /// The same, judging each manifest as an update of its partner in `live`.
    #[must_use]
    pub fn against(self, live: Dump, update: Update) -> Self {
        Self { live: Some((live, update)), ..self }
    }

    /// The same, with no object allowed that has a warning.
    #[must_use]
    pub fn denying_warnings(self) -> Self {
        Self { denies_warnings: true, ..self }
    }

    /// Adds a file's objects and faults to `report`. The crate's documentation has an example.
    pub fn check(&self, source: &Source, report: &mut Report) {
        read::each_object(source, &mut |manifest| {
            let judged = manifest.map_err(|flaw| flaw.error).and_then(|manifest| {
                manifest.guarded_kind().map(|kind| self.judge(source, kind, &manifest)).transpose()
            });
            match judged {
                Ok(Some(object)) => report.add(object),
                Ok(None) => report.skipped += 1,
                Err(error) => report.add_error(error),
            }
        });
    }

    fn judge(
        &self,
        source: &Source,
        kind: Kind,
        manifest: &Manifest,
    ) -> Result<ObjectReport, InputError> {
        pitfalls::check(kind, manifest).map_err(|(line, message)| source.error(line, message))?;
        let (judged_as, mut request) =
            self.request(manifest).map_err(|message| source.error(manifest.tree.line, message))?;
        request["kind"] = json!({"group": kind.group(), "kind": kind.name()});
        if judged_as != JudgedAs::Stored {
            request["userInfo"] = self.user_info();
        }
        let verdict = statusguard::review(request.to_string().as_bytes(), &self.settings);
        let allowed =
            if self.denies_warnings { verdict.findings.is_empty() } else { verdict.allowed };
        // In flow style one line can hold the whole object, with what a message would not show.
        let secrets = [
            manifest.tree.get(&["metadata", "annotations"]),
            manifest.tree.get(&["spec"]).filter(|_| kind.is_kubevirt()),
        ];
        let secret_lines = secrets.map(|tree| tree.map(|tree| tree.line));
        let findings = verdict.findings.into_iter().map(|finding| {
            let line = manifest.tree.line_of(&finding.path);
            let text = if secret_lines.contains(&Some(line)) { "" } else { source.line(line) };
            LocatedFinding { finding, line, source: shortened(text, SOURCE_LINE_CHARS) }
        });
        Ok(ObjectReport {
            file: source.name().to_owned(),
            line: manifest.tree.line,
            kind: kind.name(),
            name: manifest.name().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
            judged_as,
            allowed,
            findings: findings.collect(),
        })
    }

    fn request(&self, manifest: &Manifest) -> Result<(JudgedAs, Value), String> {
        let create =
            |judged_as| (judged_as, json!({"operation": "CREATE", "object": manifest.to_value()}));
        let Some((dump, update)) = &self.live else {
            return Ok(create(if manifest.is_stored() {
                JudgedAs::Stored
            } else {
                JudgedAs::Create
            }));
        };
        let Some(live) = dump.partner(manifest)? else {
            return Ok(create(JudgedAs::Unpaired));
        };
        let stored = live.manifest.to_value();
        let (judged_as, mut sent) = match update {
            Update::Replace => (JudgedAs::Replace, manifest.to_value()),
            Update::Merge => {
                let mut merged = stored.clone();
                json_patch::merge(&mut merged, &manifest.to_value());
                (JudgedAs::Merge, merged)
            }
        };
        // An exported manifest's old version would make the write stale, and so pass unjudged.
        json_patch::merge(&mut sent, &json!({"metadata": {"resourceVersion": null}}));
        Ok((judged_as, json!({"operation": "UPDATE", "object": sent, "oldObject": stored})))
    }

    /// With the groups that impersonation adds.
    fn user_info(&self) -> Value {
        let user = self.user.as_deref().unwrap_or(ORDINARY_USER);
        let mut groups = self.groups.clone();
        let account =
            user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
        if let Some((namespace, _)) = account {
            groups.extend([
                "system:serviceaccounts".into(),
                format!("system:serviceaccounts:{namespace}"),
            ]);
        }
        groups.push("system:authenticated".into());
        json!({"username": user, "groups": groups})
    }
}
