//! Text that stands for objects, and needs a tool to become them.

use std::hash::Hash;

use super::write::Origin;
use crate::change::{Address, Paired};
use crate::read::digest;
use crate::{InputError, Unjudged};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Template,
    /// A fleet policy's `object-templates-raw`.
    ClusterTemplate,
    HelmValues,
    Kustomization,
    /// A kustomization's list of operations on some object.
    JsonPatch,
    PolicyGenerator,
    Butane,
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
            Self::HelmValues => ("has the values of a template", "helm template"),
            Self::Kustomization => ("is a kustomization", "kustomize build"),
            Self::JsonPatch => ("is a kustomization's JSON patch", "kustomize build"),
            Self::PolicyGenerator => {
                ("is a PolicyGenerator", "kustomize build --enable-alpha-plugins")
            }
            Self::Butane => ("is a Butane file", "butane"),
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
}

impl Unrendered {
    pub fn new(form: Form, origin: &Origin, line: Option<usize>, contents: &impl Hash) -> Self {
        Self { form, origin: origin.clone(), line, digest: digest(contents) }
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
        self.digest
    }
}
