//! Where a value is in its object.

use std::borrow::Cow;

use super::{Cursor, Json, Malformed};

/// One step of the way to a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathStep {
    /// A key of an object.
    Key(String),
    /// A place in a list, from 0.
    Index(usize),
}

#[derive(Clone, Debug)]
pub enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

/// Built from the leaf outwards, and only once there is something to report.
#[derive(Clone, Debug, Default)]
pub struct Path<'a> {
    leaf_first: Vec<Step<'a>>,
}

impl<'a> Path<'a> {
    pub fn within(mut self, parent: Step<'a>) -> Self {
        self.leaf_first.push(parent);
        self
    }

    pub fn key(self, key: impl Into<Cow<'a, str>>) -> Self {
        self.then(Step::Key(key.into()))
    }

    pub fn index(self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    fn then(mut self, leaf: Step<'a>) -> Self {
        self.leaf_first.insert(0, leaf);
        self
    }

    /// From the root.
    pub fn steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.leaf_first.iter().rev()
    }

    pub fn into_owned(self) -> Path<'static> {
        Path::from(self.into_steps())
    }

    pub fn into_steps(self) -> Vec<PathStep> {
        let steps = self.leaf_first.into_iter().rev().map(|step| match step {
            Step::Key(key) => PathStep::Key(key.into_owned()),
            Step::Index(index) => PathStep::Index(index),
        });
        steps.collect()
    }

    /// The value at this path below `root`, or an absent one.
    pub fn value_in<'r>(&self, root: Json<'r>) -> Json<'r> {
        self.steps().fold(root, |parent, step| match step {
            Step::Key(key) => parent.pick([key])[0],
            Step::Index(index) => parent.items().nth(*index).unwrap_or_default(),
        })
    }

    pub fn starts_with(&self, key: &str) -> bool {
        matches!(self.leaf_first.last(), Some(Step::Key(first)) if first == key)
    }

    pub fn first_key(&self) -> &str {
        if let Some(Step::Key(first)) = self.leaf_first.last() { first } else { "" }
    }

    pub fn passes_through(&self, key: &str) -> bool {
        let is_key = |step: &Step<'_>| matches!(step, Step::Key(k) if k == key);
        self.leaf_first.iter().any(is_key)
    }

    /// The path from `root` to a value that was sliced out of it, found by its address. Rules
    /// therefore need not carry a path for every field that they read.
    pub fn between(root: Json<'a>, value: Json<'_>) -> Option<Self> {
        let address = value.0.as_ptr();
        if !root.0.as_bytes().as_ptr_range().contains(&address) {
            return None;
        }
        if root.0.as_ptr() == address {
            return Some(Self::default());
        }
        // It stops at the member that holds the value, since a map may have thousands.
        let mut in_member = None;
        let _stopped = Cursor::new(root.0).members(|key, cursor| {
            in_member = Self::between(cursor.value()?, value).map(|it| it.within(Step::Key(key)));
            if in_member.is_none() { Ok(()) } else { Err(Malformed(0)) }
        });
        in_member.or_else(|| {
            let mut items = root.items().enumerate();
            items.find_map(|(at, item)| Some(Self::between(item, value)?.within(Step::Index(at))))
        })
    }
}

/// For a path in the source code, such as `"spec.paused"`. A key with dots needs [`Path::key`].
impl From<&'static str> for Path<'_> {
    fn from(dotted: &'static str) -> Self {
        Self { leaf_first: dotted.rsplit('.').map(|key| Step::Key(key.into())).collect() }
    }
}

impl From<Vec<PathStep>> for Path<'_> {
    fn from(steps: Vec<PathStep>) -> Self {
        let steps = steps.into_iter().rev().map(|step| match step {
            PathStep::Key(key) => Step::Key(key.into()),
            PathStep::Index(index) => Step::Index(index),
        });
        Self { leaf_first: steps.collect() }
    }
}
