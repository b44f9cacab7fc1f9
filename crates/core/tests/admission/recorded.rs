use serde_json::json;
use statusguard_core::{Settings, review, review_payload};
use statusguard_testkit::{Write, cases, merged, needs, real};

use crate::{assert_finds, outcome, verdict};

#[test]
fn every_recorded_case_gets_its_exact_rule_sets() {
    for case in cases::all() {
        let settings = Settings::from_json(&case.settings.to_string()).unwrap();
        let verdict = review(&std::fs::read(&case.path).unwrap(), &settings);
        assert_eq!(outcome(&verdict), case.expected, "{}: {verdict:#?}", case.name);

        let bare = case.review["request"].to_string();
        assert_eq!(review(bare.as_bytes(), &settings), verdict, "{}", case.name);
        assert_eq!(
            review_payload(case.payload().to_string().as_bytes(), None),
            verdict,
            "{}",
            case.name
        );
    }
}

#[needs("../shared/real")]
#[test]
fn no_real_object_is_wrongly_denied() {
    let folder = real::folder();
    let mut objects = real::objects(&folder);
    objects.retain(|object| object["kind"] != "Node");
    assert!(objects.len() > 300, "{}", objects.len());
    for object in objects {
        // From no status at all, every status rule judges every field.
        let unreported = merged(object.clone(), json!({"status": null}));
        assert_finds(Write::put(unreported, object.clone()).as_status_report(), "");
        let heartbeat = json!({"status": {"observedGeneration": 999}});
        assert_finds(Write::patch(object.clone(), heartbeat).as_status_report(), "");
        assert_finds(Write::patch(object.clone(), json!({"metadata": {"labels": {"a": "b"}}})), "");
        let audited = verdict(&Write::audit(object.clone()));
        assert!(audited.allowed, "{}: {audited:#?}", object["metadata"]["name"]);
    }
}
