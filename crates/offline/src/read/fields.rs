//! Which fields of an object are wanted, so that the rest need not be parsed.

/// The wanted members of a map, or of each map in a list. With none named, all are wanted.
#[derive(Debug)]
pub(crate) struct Fields(Vec<(&'static str, Fields)>);

/// The keys that lead to each of some fields.
pub(crate) type Paths = &'static [&'static [&'static str]];

pub(crate) static ALL: Fields = Fields(Vec::new());

/// What is wanted of the objects with this API version and kind.
pub(crate) type FieldsOf<'a> = &'a dyn Fn(&str, &str) -> &'static Fields;

impl Fields {
    /// Each path passes through lists, and keeps all that is below its end.
    pub fn of(paths: &[&'static [&'static str]]) -> Self {
        let mut members: Vec<(&str, Self)> = Vec::new();
        if paths.iter().all(|path| !path.is_empty()) {
            for key in paths.iter().map(|path| path[0]) {
                if members.iter().all(|(known, _)| *known != key) {
                    let below = paths.iter().filter(|path| path[0] == key).map(|path| &path[1..]);
                    members.push((key, Self::of(&Vec::from_iter(below))));
                }
            }
        }
        Self(members)
    }

    pub fn is_all(&self) -> bool {
        self.0.is_empty()
    }

    /// What is wanted of a member, if anything is.
    pub fn below(&self, key: &str) -> Option<&Self> {
        let named = self.0.iter().find(|(own, _)| *own == key).map(|(_, fields)| fields);
        named.or(self.is_all().then_some(self))
    }
}
