//! `alert-firing`: the alerts that `oc adm upgrade recommend` reports, in an answer of Prometheus'
//! `/api/v1/alerts`.

use std::collections::BTreeMap;

use serde::Deserialize;
use statusguard_core::Rule;

use super::checklist::Checklist;
use crate::draft::Draft;
use crate::error::{quoted, shortened};
use crate::words::{few, name, quote, since};
use crate::{InputError, Source, Subject, Unjudged};

const GET_ALERTS: &str = "OC_ENABLE_CMD_INSPECT_ALERTS=true oc adm inspect-alerts";

/// These slow an update down, whatever their severity.
const ALERTS_ON_UPDATES: [&str; 8] = [
    "KubeContainerWaiting",
    "KubeNodeNotReady",
    "KubeNodeReadinessFlapping",
    "KubeNodeUnreachable",
    "KubeletHealthState",
    "PodDisruptionBudgetAtLimit",
    "VMCannotBeEvicted",
    "VirtHandlerDaemonSetRolloutFailing",
];

/// A cluster's alerts.
///
/// ```
/// use statusguard_offline::{Alerts, Source};
///
/// let answer = r#"{"status": "success", "data": {"alerts": []}}"#;
/// assert!(Alerts::read(&Source::decode("alerts.json", answer)?).is_ok());
/// assert!(Alerts::read(&Source::decode("alerts.json", "Unauthorized")?).is_err());
/// # Ok::<(), statusguard_offline::InputError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alerts {
    file: String,
    alerts: Vec<Alert>,
}

#[derive(Deserialize)]
struct Answer {
    status: String,
    error: Option<String>,
    data: Option<Data>,
}

#[derive(Deserialize)]
struct Data {
    /// It must be there, but Go writes an empty list as null.
    #[serde(deserialize_with = "Option::deserialize")]
    alerts: Option<Vec<Alert>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Alert {
    labels: BTreeMap<String, String>,
    annotations: Option<BTreeMap<String, String>>,
    state: String,
    active_at: Option<String>,
}

impl Alerts {
    /// Reads the answer of Prometheus' `/api/v1/alerts`.
    ///
    /// # Errors
    /// The text is anything else, or is the answer to a request that failed.
    pub fn read(source: &Source) -> Result<Self, InputError> {
        let refusal = |cause: &str| {
            let problem = "is not a list of alerts from Prometheus' /api/v1/alerts";
            InputError::new(source.name(), format_args!("{problem}: {cause}"))
        };
        let Answer { status, error, data } = serde_json::from_str(source.text())
            .map_err(|error| refusal(&shortened(&error.to_string(), 200)))?;
        if status != "success" {
            return Err(refusal(&format!("it says {}", quoted(&error.unwrap_or(status)))));
        }
        let alerts = data.ok_or_else(|| refusal("it has no data"))?.alerts.unwrap_or_default();
        Ok(Self { file: source.name().to_owned(), alerts })
    }
}

impl Alert {
    fn is_critical(&self) -> bool {
        self.label("severity") == Some("critical")
    }

    fn bears_on_updates(&self) -> bool {
        self.is_critical()
            || self.label("openShiftUpdatePrecheck") == Some("true")
            || self.label("alertname").is_some_and(|own| ALERTS_ON_UPDATES.contains(&own))
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.as_ref()?.get(key).map(String::as_str).filter(|text| !text.is_empty())
    }
}

/// An alert fires once for each pod or node. Those of one name and namespace are one finding.
pub(super) fn inspect(list: &mut Checklist<'_>) {
    let Some(Alerts { file, alerts }) = &list.options.alerts else {
        let unjudged = Unjudged::new("Alerts", "no --alerts file was given");
        return list.result.unjudged.push(unjudged.settled_by_output_of(GET_ALERTS.to_owned()));
    };
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for alert in alerts.iter().filter(|it| it.state != "pending" && it.bears_on_updates()) {
        if let Some(own) = alert.label("alertname") {
            found.entry((own, alert.label("namespace"))).or_default().push(alert);
        }
    }
    for ((own, namespace), firing) in found {
        let (kind, name, file) = ("Alert".to_owned(), own.to_owned(), file.clone());
        let namespace = namespace.map(str::to_owned);
        list.report(told(Subject { kind, name, namespace, within: None, file, line: 1 }, &firing));
    }
}

fn told<'a>(subject: Subject, firing: &[&'a Alert]) -> Draft<'a> {
    let annotation = |key| firing.iter().find_map(|alert| alert.annotation(key));
    let began = firing.iter().filter_map(|alert| alert.active_at.as_deref()).min();
    let sort = if firing.iter().any(|it| it.is_critical()) { "critical alert" } else { "alert" };
    let mut problem = format!("The {sort} {} is firing", name(&subject.name));
    if firing.len() > 1 {
        problem += &format!(" {} times", firing.len());
    }
    // The alerts on budgets do not name them in their texts.
    let budgets = Vec::from_iter(firing.iter().filter_map(|it| it.label("poddisruptionbudget")));
    if !budgets.is_empty() {
        problem += &format!(" for {}", few(&budgets));
    }
    problem += &since(began);
    if let Some(text) = ["description", "message", "summary"].into_iter().find_map(annotation) {
        problem += &format!(": {}", quote(text));
    }
    if let Some(runbook) = annotation("runbook_url") {
        problem += &format!(". Its runbook is {}", quote(runbook));
    }
    Draft::about(Rule::AlertFiring, subject, "data.alerts", problem).since(began)
}
