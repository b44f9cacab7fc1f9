//! Which pool a node belongs to. Admission and `Fleet` both decide it here.

use super::{MASTER, WORKER};
use crate::selector::Selector;

/// The pools that select one node, by their names.
#[derive(Clone, Debug)]
pub struct Placement<N> {
    master: Option<N>,
    worker: Option<N>,
    pub custom: Vec<N>,
}

impl<N: AsRef<str> + Clone> Placement<N> {
    /// `label` gives the value of one of the node's labels.
    pub fn of<'p, 's: 'p, L: AsRef<str>>(
        pools: impl IntoIterator<Item = &'p (N, Selector<'s>)>,
        label: impl Fn(&str) -> Option<L>,
    ) -> Self
    where
        N: 'p,
    {
        let mut placement = Self { master: None, worker: None, custom: Vec::new() };
        if label("kubernetes.io/os").is_some_and(|os| os.as_ref() == "windows") {
            return placement;
        }
        for (name, _) in pools.into_iter().filter(|(_, selector)| selector.selects(&label)) {
            match name.as_ref() {
                MASTER => placement.master = Some(name.clone()),
                WORKER => placement.worker = Some(name.clone()),
                _ => placement.custom.push(name.clone()),
            }
        }
        placement
    }

    /// `master` beats a custom pool, which beats `worker`. A contested node is in none.
    pub fn pool(&self) -> Option<&N> {
        let best = self.master.as_ref().or(self.custom.first()).or(self.worker.as_ref());
        best.filter(|_| !self.is_contested())
    }

    pub fn is_contested(&self) -> bool {
        self.custom.len() > 1
    }

    pub fn is_master(&self) -> bool {
        self.master.is_some()
    }
}
