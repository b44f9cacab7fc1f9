//! Which requests reach the policy, from the table of kinds: webhook rules and CEL.

use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::kind_table::{Account, Action, DELETERS, Row};
use statusguard_core::lookup::Query;

/// Some kinds, each with what is judged of it.
pub struct Routing(Vec<(Kind, Vec<Action>)>);

impl Routing {
    pub fn of(actions: impl Fn(&Row) -> Vec<Action>) -> Self {
        let all = Kind::ALL.iter().map(|kind| (*kind, actions(kind.row())));
        Self(all.filter(|(_, actions)| !actions.is_empty()).collect())
    }

    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.0.iter().map(|(kind, _)| *kind)
    }

    /// The audit scanner reads the rules that list CREATE, so `/status` has rules of its own.
    pub fn webhook_rules(&self) -> Value {
        let mut resources = Vec::new();
        for (kind, actions) in &self.0 {
            let names = [
                (Action::Create, "CREATE"),
                (Action::Update, "UPDATE"),
                (Action::Delete, "DELETE"),
            ];
            let operations = names.iter().filter(|(action, _)| actions.contains(action));
            let operations = Vec::from_iter(operations.map(|(_, name)| *name));
            let api = (kind.group(), kind.row().version);
            resources.push(((api, operations), kind.plural().to_owned()));
            if actions.contains(&Action::UpdateStatus) {
                resources.push(((api, vec!["UPDATE"]), format!("{}/status", kind.plural())));
            }
        }
        let rules = grouped(resources).into_iter().map(|(((group, version), operations), resources)| {
            json!({"apiGroups": [group], "apiVersions": [version], "resources": resources, "operations": operations})
        });
        rules.collect()
    }

    /// Controllers never reach the webhook, so not even its failure can deny them.
    pub(crate) fn not_a_controller(&self) -> Value {
        let by_controllers = grouped(self.kinds().map(|kind| (kind.row().controllers, kind)));
        let mut spared =
            Vec::from_iter(by_controllers.into_iter().map(|(accounts, kinds)| {
                format!("{}\n  && {}", is_of(&kinds), is_among(accounts))
            }));
        if self.0.iter().any(|(_, actions)| actions.contains(&Action::Delete)) {
            spared.push(format!("request.operation == 'DELETE'\n  && {}", is_among(DELETERS)));
        }
        condition("not-a-controller", format!("!({})", spared.join("\n|| ")))
    }

    /// Keeps these kinds from a policy whose rules match every kind.
    pub(crate) fn not_guarded_elsewhere(&self) -> Value {
        condition("not-guarded-elsewhere", format!("!({})", is_of(&Vec::from_iter(self.kinds()))))
    }

    /// An update reaches the lookups only if it changes a field that one of their rules reads.
    pub(crate) fn needs_a_lookup(&self) -> Value {
        let by_fields = grouped(self.kinds().map(|kind| (kind.row().looked_up_fields, kind)));
        let changes = by_fields.into_iter().map(|(fields, kinds)| {
            let changed = fields.iter().map(|path| {
                let [sent, stored] = ["object", "oldObject"].map(|root| field_or_null(root, path));
                format!("{sent}\n    != {stored}")
            });
            format!("{} && (\n  {})", is_of(&kinds), Vec::from_iter(changed).join("\n  || "))
        });
        let expression = Vec::from_iter(changes).join("\n|| ");
        condition("needs-a-lookup", format!("request.operation != 'UPDATE'\n|| {expression}"))
    }
}

pub(crate) fn condition(name: &str, expression: String) -> Value {
    json!({"name": name, "expression": expression})
}

/// A name is not enough: two groups have a Node.
fn is_of(kinds: &[Kind]) -> String {
    let names = Vec::from_iter(kinds.iter().map(|kind| format!("'{}/{kind}'", kind.group())));
    format!("request.kind.group + '/' + request.kind.kind in [{}]", names.join(", "))
}

/// The table's names have no character that is special in a pattern.
fn is_among(accounts: &[Account]) -> String {
    const PREFIX: &str = "system:serviceaccount";
    let any = |names: &[&str]| format!("({})", names.join("|"));
    let tests = accounts.iter().map(|account| {
        let pattern = match *account {
            Account::User(name) => format!("{name}$"),
            Account::UsersFrom(prefix) => prefix.to_owned(),
            Account::Named { namespaces, names } => {
                format!("{PREFIX}:{}:{}$", any(namespaces), any(names))
            }
            Account::Namespaces(namespaces) => format!("{PREFIX}:{}:", any(namespaces)),
            Account::NamedAnywhere(names) => format!("{PREFIX}:[^:]*:{}$", any(names)),
        };
        format!("request.userInfo.username.matches('^{pattern}')")
    });
    format!("({})", Vec::from_iter(tests).join("\n    || "))
}

/// CEL's optional fields would be shorter, but Kubernetes 1.28 refuses them.
fn field_or_null(root: &str, path: &[&str]) -> String {
    let (mut value, mut guards) = (root.to_owned(), Vec::new());
    for key in path {
        if key.contains(['/', '.']) {
            guards.push(format!("'{key}' in {value}"));
            value = format!("{value}['{key}']");
        } else {
            value = format!("{value}.{key}");
            guards.push(format!("has({value})"));
        }
    }
    format!("({} ? {value} : null)", guards.join(" && "))
}

/// A policy's `contextAwareResources`.
pub fn declared<'q>(queries: impl IntoIterator<Item = &'q Query>) -> Value {
    queries
        .into_iter()
        .map(|query| json!({"apiVersion": query.api_version(), "kind": query.kind}))
        .collect()
}

/// The values of each key, in the order in which the keys first come.
pub fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
