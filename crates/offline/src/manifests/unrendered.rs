//! Text that stands for objects, and needs a tool to become them.

use std::hash::Hash;

use super::host::Host;
use super::write::Origin;
use crate::change::{Address, Paired};
use crate::read::digest;
use crate::{InputError, Unjudged};

/// The kinds that make a controller sync something else, by API group.
pub(crate) const APPLICATION_KINDS: [(&str, &str); 4] = [
    ("argoproj.io", "Application"),
    ("argoproj.io", "ApplicationSet"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Template,
    /// A fleet policy's `object-templates-raw`.
    ClusterTemplate,
    /// A kustomization, a Butane file, values or the like, with no repository around it.
    Unbuilt,
    /// It makes a controller sync what is not at hand.
    Application,
    Encrypted,
}

impl Form {
    /// What it is, as said of its file, and the tool that renders it.
    fn problem_and_tool(self) -> (&'static str, &'static str) {
        match self {
            Self::Template => ("has an unrendered template", "helm template"),
            Self::ClusterTemplate => {
                ("has a template that is rendered on the cluster", "policytools template-resolver")
            }
            Self::Unbuilt => (
                "is no manifest, and a tool may make manifests of it",
                "kustomize build, helm template or butane",
            ),
            Self::Application => {
                ("has an Application, whose objects are not at hand", "statusguard plan --base")
            }
            Self::Encrypted => ("is encrypted, even its kind", "sops decrypt"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Unrendered {
    pub form: Form,
    origin: Origin,
    line: Option<usize>,
    digest: u64,
    pub host: Option<Host>,
}

impl Unrendered {
    pub fn new(form: Form, origin: &Origin, line: Option<usize>, contents: &impl Hash) -> Self {
        Self { form, origin: origin.clone(), line, digest: digest(contents), host: None }
    }

    pub fn within(self, host: Option<&Host>) -> Self {
        Self { host: host.cloned(), ..self }
    }

    pub fn to_error(&self) -> InputError {
        let (problem, tool) = self.form.problem_and_tool();
        let message = format!("{problem}; render it first, as with {tool}");
        InputError { line: self.line, ..InputError::new(&*self.origin.name, message) }
    }

    pub fn to_unjudged(&self) -> Unjudged {
        let (problem, tool) = self.form.problem_and_tool();
        let unjudged = Unjudged::new(&*self.origin.name, format!("it {problem}"));
        unjudged
            .at(&self.origin.name, self.line)
            .settled_by(format!("Render it first, with {tool}."))
    }
}

impl Paired for Unrendered {
    fn address(&self) -> Address {
        Address::new(self.form, None, &self.origin.path)
    }

    fn digest(&self) -> u64 {
        digest(&(self.digest, self.host.as_ref().map(|host| &host.audience)))
    }
}
