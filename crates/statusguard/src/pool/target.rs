//! Points a pool at a rendered configuration.

use super::{Configuration, MachineConfigPool};

impl MachineConfigPool {
    /// The pool with `rendered` as its target, to write through the **main resource**. `None` if
    /// it already has that name and those sources. The status is left alone: no node has moved.
    ///
    /// ```
    /// use statusguard::pool::{Configuration, MachineConfigPool};
    ///
    /// let rendered = Configuration::new("rendered-infra-1", ["00-base"]);
    /// let pool = MachineConfigPool::new("infra").retargeted(&rendered).unwrap();
    /// assert_eq!(pool.target(), Some("rendered-infra-1"));
    /// assert_eq!(pool.retargeted(&rendered), None);
    /// ```
    #[must_use]
    pub fn retargeted(&self, rendered: &Configuration) -> Option<Self> {
        let current = &self.spec.configuration;
        let is_new = current.name != rendered.name || current.source != rendered.source;
        // An empty name would wipe the target.
        (is_new && !rendered.name.is_empty()).then(|| {
            let mut pool = self.clone();
            pool.spec.configuration.name.clone_from(&rendered.name);
            pool.spec.configuration.source.clone_from(&rendered.source);
            pool
        })
    }

    /// The pool as bootstrap writes it **to a file**: the first nodes are born with `rendered`, so
    /// it is both the target and what they have reached.
    ///
    /// ```
    /// use statusguard::pool::{Configuration, MachineConfigPool};
    ///
    /// let rendered = Configuration::new("rendered-master-1", ["00-base"]);
    /// let pool = MachineConfigPool::new("master").bootstrapped(&rendered);
    /// assert_eq!(pool.status.unwrap().configuration, rendered);
    /// ```
    #[must_use]
    pub fn bootstrapped(&self, rendered: &Configuration) -> Self {
        let mut pool = self.retargeted(rendered).unwrap_or_else(|| self.clone());
        pool.status.get_or_insert_default().configuration = pool.spec.configuration.clone();
        pool
    }
}
