//! How much of each resource each node has free, and the first node on which a pod fits.

/// A resource's number, and an amount of it.
pub(super) type Request = (usize, i64);

/// More than any node has.
pub(super) const PLENTY: i128 = 1 << 96;

/// For each resource, a binary tree over the nodes in which each branch holds the most that any of
/// its nodes has free. A search passes over a whole branch that is short of something.
#[derive(Clone)]
pub(super) struct Free {
    /// The place of the first node's leaf. The root is at 1, and the children of `n` at `2n` and after.
    first_leaf: usize,
    trees: Vec<Vec<i128>>,
}

impl Free {
    pub fn new(nodes: usize, resources: usize, amount: impl Fn(usize, usize) -> i128) -> Self {
        let first_leaf = nodes.next_power_of_two();
        let tree = |resource| {
            let mut tree = vec![-PLENTY; 2 * first_leaf];
            (0..nodes).for_each(|node| tree[first_leaf + node] = amount(node, resource));
            (1..first_leaf).rev().for_each(|at| tree[at] = tree[2 * at].max(tree[2 * at + 1]));
            tree
        };
        Self { first_leaf, trees: (0..resources).map(tree).collect() }
    }

    pub fn on(&self, node: u32, resource: usize) -> i128 {
        self.trees[resource][self.first_leaf + node as usize]
    }

    pub fn add(&mut self, node: u32, resource: usize, amount: i128) {
        let (tree, mut at) = (&mut self.trees[resource], self.first_leaf + node as usize);
        tree[at] += amount;
        while at > 1 {
            at /= 2;
            let most = tree[2 * at].max(tree[2 * at + 1]);
            if std::mem::replace(&mut tree[at], most) == most {
                break;
            }
        }
    }

    pub fn add_to_every_resource(&mut self, node: u32, amount: i128) {
        (0..self.trees.len()).for_each(|resource| self.add(node, resource, amount));
    }

    /// The first node, from this one on, that has all of the requests free.
    pub fn first_from(&self, node: u32, requests: &[Request]) -> Option<u32> {
        let mut at = self.first_leaf + node as usize;
        loop {
            if requests
                .iter()
                .all(|(resource, amount)| self.trees[*resource][at] >= (*amount).into())
            {
                if at >= self.first_leaf {
                    return Some((at - self.first_leaf) as u32);
                }
                at *= 2;
            } else {
                // The next branch to the right, as high up as it goes.
                at += 1;
                at >>= at.trailing_zeros();
                if at == 1 {
                    return None;
                }
            }
        }
    }
}
