//! The parts of a change that need a tool to become objects.

use super::Change;
use crate::change::{Difference, differences};
use crate::manifests::{Form, Unrendered};
use crate::{InputError, Unjudged};

pub(super) fn errors(found: &[Unrendered]) -> impl Iterator<Item = InputError> {
    found.iter().filter(|text| text.form == Form::Template).map(Unrendered::to_error)
}

impl Change {
    /// Those that are new, edited or gone.
    pub(super) fn unrendered(&self) -> Vec<Unjudged> {
        let base = self.base.as_ref().map_or(&[][..], |base| &base.unrendered);
        let changed = differences(base, &self.applied.unrendered);
        let changed = changed.into_iter().filter_map(|difference| match difference {
            Difference::Created(text)
            | Difference::Edited { new: text, .. }
            | Difference::Removed(text)
            | Difference::Ambiguous(text) => Some(text),
            Difference::Unchanged { .. } => None,
        });
        let values_matter = self.has_base() && self.has_templates();
        let changed = changed.chain(&self.deleted.unrendered);
        let relevant = changed.filter(|text| text.form != Form::HelmValues || values_matter);
        relevant.map(Unrendered::to_unjudged).collect()
    }

    fn has_templates(&self) -> bool {
        self.applied.unrendered.iter().any(|text| text.form == Form::Template)
            || self.applied.writes.iter().any(super::placeholders::is_template)
    }
}
