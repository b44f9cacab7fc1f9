//! An object split into its members.

use std::borrow::Cow;

use super::bytes::{order_of, same_bytes};
use super::{Cursor, Json, MAX_ENTRIES, Malformed, Type};

/// Up to this many members, looking at each costs less than a binary search.
const FEW: usize = 16;

/// A value and, if it is an object, its members: sorted by key, so that neither a verdict nor its
/// wording depends on key order. Of duplicate keys the last counts, as in the API server.
#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    json: Json<'a>,
    members: Vec<(Cow<'a, str>, Json<'a>)>,
    is_too_large: bool,
}

impl<'a> Object<'a> {
    pub fn split(json: Json<'a>) -> Self {
        Self::split_like(json, &Self::default())
    }

    pub fn split_like(json: Json<'a>, twin: &Self) -> Self {
        if json.type_of() != Type::Object {
            return Self::whole(json);
        }
        Self::read(&mut Cursor::new(json.0), twin).unwrap_or(Self::whole(json))
    }

    fn whole(json: Json<'a>) -> Self {
        Self { json, ..Self::default() }
    }

    /// Reads the value at the cursor. Members that repeat `twin`'s are not scanned again.
    pub fn read(cursor: &mut Cursor<'a>, twin: &Self) -> Result<Self, Malformed> {
        if cursor.peek() != b'{' {
            return cursor.value().map(Self::whole);
        }
        if cursor.skip_repeat(twin.json) {
            return Ok(twin.clone());
        }
        let mut members: Vec<(Cow<'a, str>, Json<'a>)> = Vec::with_capacity(FEW);
        let mut is_too_large = false;
        let json = cursor.members(|key, cursor| {
            let value = cursor.value_like(twin.get_near(members.len(), &key))?;
            is_too_large = members.len() == MAX_ENTRIES;
            if !is_too_large {
                members.push((key, value));
            }
            Ok(())
        })?;
        if is_too_large {
            return Ok(Self { is_too_large, ..Self::whole(json) });
        }
        let in_order = |a: &[u8], b: &[u8]| a.first() < b.first() || order_of(a, b).is_lt();
        if !members.is_sorted_by(|a, b| in_order(a.0.as_bytes(), b.0.as_bytes())) {
            members.reverse();
            members.sort_by(|a, b| a.0.cmp(&b.0));
            members.dedup_by(|a, b| a.0 == b.0);
        }
        Ok(Self { json, members, is_too_large })
    }

    pub fn json(&self) -> Json<'a> {
        self.json
    }

    /// Whether it has over [`MAX_ENTRIES`] members. It then shows none.
    pub fn is_too_large(&self) -> bool {
        self.is_too_large
    }

    pub fn get(&self, key: &str) -> Json<'a> {
        let member = if self.members.len() <= FEW {
            self.members.iter().find(|(k, _)| same_bytes(k.as_bytes(), key.as_bytes()))
        } else {
            let found =
                self.members.binary_search_by(|(k, _)| order_of(k.as_bytes(), key.as_bytes()));
            found.ok().and_then(|index| self.members.get(index))
        };
        member.map_or(Json::ABSENT, |(_, value)| *value)
    }

    /// [`Self::get`] for a key that is likely at `index`, because it is there in a similar object.
    #[inline(always)]
    pub fn get_near(&self, index: usize, key: &str) -> Json<'a> {
        match self.members.get(index) {
            Some((k, value)) if same_bytes(k.as_bytes(), key.as_bytes()) => *value,
            None if self.members.is_empty() => Json::ABSENT,
            _ => self.get(key),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Cow<'a, str>, Json<'a>)> + Clone {
        self.members.iter().map(|(key, value)| (key, *value))
    }

    pub fn without(mut self, key: &str) -> Self {
        self.members.retain(|(k, _)| k != key);
        self
    }
}
