//! `alert-firing`: the critical alerts in an answer of Prometheus' `/api/v1/alerts`.

use std::collections::BTreeMap;

use serde::Deserialize;
use statusguard_core::Rule;

use super::message::quote;
use super::survey::Survey;
use super::trouble::{Place, Subject, Trouble};
use super::words::{name, since};
use crate::error::{quoted, shortened};
use crate::{InputError, Source, Unjudged};

const GET_ALERTS: &str = "OC_ENABLE_CMD_INSPECT_ALERTS=true oc adm inspect-alerts";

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
    fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.as_ref()?.get(key).map(String::as_str).filter(|text| !text.is_empty())
    }
}

/// An alert fires once for each pod or node. Those of one name and namespace are one finding.
pub(super) fn inspect(survey: &mut Survey<'_>) {
    let Some(Alerts { file, alerts }) = &survey.options.alerts else {
        let unjudged = Unjudged::new("Alerts", "no --alerts file was given");
        return survey.result.unjudged.push(unjudged.settled_by_output_of(GET_ALERTS.to_owned()));
    };
    let mut critical = BTreeMap::<_, Vec<_>>::new();
    for alert in alerts {
        if alert.state == "firing" && alert.label("severity") == Some("critical") {
            let own = alert.label("alertname").unwrap_or_default();
            critical.entry((own, alert.label("namespace"))).or_default().push(alert);
        }
    }
    for ((own, namespace), firing) in critical {
        let subject = Subject { kind: "Alert", namespace, name: own, file, place: Place::Line(1) };
        survey.report(trouble(subject, &firing));
    }
}

fn trouble<'a>(subject: Subject<'a>, firing: &[&'a Alert]) -> Trouble<'a> {
    let annotation = |key| firing.iter().find_map(|alert| alert.annotation(key));
    let began = firing.iter().filter_map(|alert| alert.active_at.as_deref()).min();
    let mut problem = format!("The critical alert {} is firing", name(subject.name));
    if firing.len() > 1 {
        problem += &format!(" {} times", firing.len());
    }
    problem += &since(began);
    if let Some(text) = ["description", "message", "summary"].into_iter().find_map(annotation) {
        problem += &format!(": {}", quote(text));
    }
    if let Some(runbook) = annotation("runbook_url") {
        problem += &format!(". Its runbook is {}", quote(runbook));
    }
    Trouble::new(Rule::AlertFiring, subject, "data.alerts", problem).since(began)
}
