//! Which requests reach the policy, from the table of kinds: webhook rules, RBAC rules and CEL.

use serde_json::{Value, json};
use statusguard_core::kind_table::{Account, Action, DELETERS};
use statusguard_core::lookup::Query;
use statusguard_core::{Kind, Settings};

/// Some kinds, each with what is judged of it.
pub(crate) struct Routing(Vec<(Kind, Vec<Action>)>);

impl Routing {
    pub fn of(actions: impl Fn(Kind) -> Vec<Action>) -> Self {
        let all = Kind::ALL.iter().map(|kind| (*kind, actions(*kind)));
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

    /// These writers never reach the webhook, so not even its failure can deny them.
    pub fn spared_writers(&self) -> Vec<Value> {
        let group = Settings::default().break_glass_group().to_owned();
        let not_break_glass =
            format!("!has(request.userInfo.groups) || !('{group}' in request.userInfo.groups)");
        let by_controllers =
            grouped(self.kinds().map(|kind| (kind.row().controllers, kind.name())));
        let mut spared = Vec::from_iter(by_controllers.into_iter().map(|(accounts, kinds)| {
            format!("request.kind.kind in ['{}']\n  && {}", kinds.join("', '"), is_among(accounts))
        }));
        if self.0.iter().any(|(_, actions)| actions.contains(&Action::Delete)) {
            spared.push(format!("request.operation == 'DELETE'\n  && {}", is_among(DELETERS)));
        }
        let not_a_controller = format!("!({})", spared.join("\n|| "));
        vec![
            condition("not-break-glass", not_break_glass),
            condition("not-a-controller", not_a_controller),
        ]
    }

    /// Keeps these kinds from a policy whose rules match every kind.
    pub fn is_another_kind(&self) -> Value {
        let by_group = grouped(self.kinds().map(|kind| (kind.group(), kind.name())));
        let tests = by_group.into_iter().map(|(group, kinds)| {
            let kinds = kinds.join("', '");
            format!("request.kind.group == '{group}'\n  && request.kind.kind in ['{kinds}']")
        });
        condition("not-guarded-elsewhere", format!("!({})", Vec::from_iter(tests).join("\n|| ")))
    }

    /// An update reaches the lookups only if it changes a field that one of their rules reads.
    pub fn needs_a_lookup(&self) -> Value {
        let by_fields =
            grouped(self.kinds().map(|kind| (kind.row().looked_up_fields, kind.name())));
        let changes = by_fields.into_iter().map(|(fields, kinds)| {
            let changed = fields.iter().map(|path| {
                format!(
                    "{}\n    != {}",
                    field_or_null("object", path),
                    field_or_null("oldObject", path)
                )
            });
            format!(
                "request.kind.kind in ['{}'] && (\n  {})",
                kinds.join("', '"),
                Vec::from_iter(changed).join("\n  || ")
            )
        });
        let expression = Vec::from_iter(changes).join("\n|| ");
        condition("needs-a-lookup", format!("request.operation != 'UPDATE'\n|| {expression}"))
    }
}

fn condition(name: &str, expression: String) -> Value {
    json!({"name": name, "expression": expression})
}

fn is_among(accounts: &[Account]) -> String {
    let patterns = accounts.iter().map(|account| match account {
        Account::User(name) => format!("{name}$"),
        Account::UsersFrom(prefix) => (*prefix).to_owned(),
        Account::Namespace(namespace) => format!("system:serviceaccount:{namespace}:"),
        Account::ServiceAccountsFrom(prefix) => format!("system:serviceaccount:[^:]*:{prefix}"),
    });
    format!("request.userInfo.username.matches('^({})')", Vec::from_iter(patterns).join("|"))
}

/// CEL's optional fields would be shorter, but Kubernetes 1.28 refuses them.
fn field_or_null(root: &str, path: &[&str]) -> String {
    let (mut value, mut guards) = (root.to_owned(), Vec::new());
    for key in path {
        if key.contains('/') {
            guards.push(format!("'{key}' in {value}"));
            value = format!("{value}['{key}']");
        } else {
            value = format!("{value}.{key}");
            guards.push(format!("has({value})"));
        }
    }
    format!("({} ? {value} : null)", guards.join(" && "))
}

/// The RBAC rules that let an account read these groups and resources.
pub(crate) fn read_rules(resources: impl Iterator<Item = (&'static str, &'static str)>) -> Value {
    let rules = grouped(resources).into_iter().map(|(group, resources)| {
        json!({"apiGroups": [group], "resources": resources, "verbs": ["get", "list", "watch"]})
    });
    rules.collect()
}

/// A policy's `contextAwareResources`.
pub(crate) fn declared<'q>(queries: impl Iterator<Item = &'q Query>) -> Value {
    queries.map(|query| json!({"apiVersion": query.api_version(), "kind": query.kind})).collect()
}

/// The values of each key, in the order in which the keys first come.
pub(crate) fn grouped<K: PartialEq, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
