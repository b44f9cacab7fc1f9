//! A cluster for lookups, whose cache can lag and whose kinds can be forbidden.

use std::cell::RefCell;

use serde_json::{Value, json};
use statusguard_core::lookup::{Answer, Freshness, Lookup, Outage, Query};
use statusguard_core::{Verdict, review_payload};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::{Write, merged, objects};

use crate::{assert_within_limits, outcome};

#[derive(Default)]
pub struct FakeCluster {
    pub objects: Vec<Value>,
    /// What lists and cached gets show, if that differs.
    pub cache: Option<Vec<Value>>,
    pub outage: Option<(&'static str, Outage)>,
    /// The tests of the other rules count lookups, and findings, without those of a forecast.
    pub forecasts: bool,
    /// With the objects as they were before it.
    pub last_write: Option<(Vec<Value>, Write)>,
    /// Each call, such as `list Node` or `get MachineConfig a`.
    pub calls: RefCell<Vec<String>>,
}

impl FakeCluster {
    pub fn of(objects: impl IntoIterator<Item = Value>) -> Self {
        Self { objects: objects.into_iter().collect(), ..Self::default() }
    }

    pub fn with(mut self, object: Value) -> Self {
        self.objects.push(object);
        self
    }

    pub fn patched(mut self, name: &str, patch: Value) -> Self {
        let object =
            self.objects.iter_mut().find(|object| object["metadata"]["name"] == name).unwrap();
        *object = merged(object.take(), patch);
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.objects.retain(|object| object["metadata"]["name"] != name);
        self
    }

    pub fn object(&self, name: &str) -> Value {
        self.objects.iter().find(|object| object["metadata"]["name"] == name).unwrap().clone()
    }

    /// The name of a pool's target, which is empty until it has rendered.
    pub fn target_of(&self, pool: &str) -> String {
        self.object(pool)["spec"]["configuration"]["name"].as_str().unwrap_or_default().to_owned()
    }

    pub fn verdict(&self, write: &Write) -> Verdict {
        let mut write = write.clone().under(json!({"lookups": true}));
        if !self.forecasts {
            write =
                write.under(json!({"rules": {"change-reboots": "off", "change-drains": "off"}}));
        }
        let payload = write.payload();
        let verdict = review_payload(&payload, Some(self));
        {
            let calls = self.calls.take();
            assert_eq!(review_payload(&payload, Some(&crate::parts::Indexed::of(self))), verdict);
            self.calls.replace(calls);
        }
        verdict
    }

    #[track_caller]
    pub fn assert_finds(&self, write: Write, rules: &str) {
        let verdict = self.verdict(&write);
        assert_eq!(outcome(&verdict), Outcome::listed(rules), "{verdict:#?}");
        assert_within_limits(&verdict);
    }

    fn cached(&self) -> &[Value] {
        self.cache.as_ref().unwrap_or(&self.objects)
    }

    fn answer(&self, call: String, query: &Query, value: Option<&Value>) -> Answer<'_> {
        self.calls.borrow_mut().push(call);
        match (self.outage, value) {
            (Some((kind, outage)), _) if kind == query.kind => Answer::Unavailable(outage),
            (_, Some(value)) => Answer::Found(value.to_string().into()),
            (_, None) => Answer::NotFound,
        }
    }
}

impl Lookup for FakeCluster {
    fn get(&self, query: &Query, name: &str, freshness: Freshness) -> Answer<'_> {
        let source = if freshness == Freshness::Fresh { &self.objects } else { self.cached() };
        self.answer(
            format!("get {} {name}", query.kind),
            query,
            objects::get(source, query.kind, name),
        )
    }

    fn list(&self, query: &Query) -> Answer<'_> {
        let list = objects::list(self.cached(), query.kind, query.with_label);
        self.answer(format!("list {}", query.kind), query, Some(&list))
    }
}
