//! Nulls, defaults, floats and unknown fields, between a Rust type and the server.

use kube::api::Patch;
use rstest::rstest;
use serde_json::{Map, json};
use statusguard_kube::{AdaptiveWriter, Conflicts, Route, StatusPatch, StrictWriter, WriteError};

use super::meter::{Meter, MeterStatus, Run, create, in_namespace, noted, serve, stored_status};

#[rstest]
#[tokio::test]
async fn a_null_is_sent_only_where_the_schema_requires_it(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let foreign = StatusPatch::Merge(json!({"status": {"foreign": "kept", "note": "old"}}));
    let meter = writer.patch(&create(&api).await, &foreign).await.unwrap();
    let running = MeterStatus { runs: Some(vec![Run::default()]), ..MeterStatus::default() };
    let mut expected = json!({"foreign": "kept", "count": 0, "runs": [{"end": null, "tries": 0}]});
    let meter = writer.update_status(&meter, |status| *status = running.clone()).await.unwrap();
    assert_eq!(stored_status(&api).await, expected);

    if route == Route::Status {
        // The other manager's `note` is neither a conflict nor removed.
        let by = |manager: &str| StrictWriter::new(api.clone()).with_field_manager(manager);
        by("a").apply(&meter, &json!({"note": "a's"}), Conflicts::Fail).await.unwrap();
        by("b").apply(&meter, &running, Conflicts::Force).await.unwrap();
        expected["note"] = "a's".into();
        assert_eq!(stored_status(&api).await, expected);
    }
}

#[rstest]
#[tokio::test]
async fn a_value_that_serde_would_fill_in_is_stored(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let sparse = json!({"status": {"runs": [{"end": "x", "foreign": "kept"}]}});
    let writer = AdaptiveWriter::new(api.clone());
    let meter = writer.patch(&create(&api).await, &StatusPatch::Merge(sparse)).await.unwrap();
    let meter = writer.update_status(&meter, |status| status.count = 0).await.unwrap();
    let runs = json!([{"end": "x", "foreign": "kept", "tries": 0}]);
    assert_eq!(stored_status(&api).await, json!({"count": 0, "runs": runs}));
    let again = writer.update_status(&meter, |status| status.count = 0).await.unwrap();
    assert_eq!(again.metadata.resource_version, meter.metadata.resource_version);
}

#[tokio::test]
async fn a_nan_is_refused_and_removes_nothing() {
    let (_cluster, all) = serve(Route::Status).await;
    let api = in_namespace(&all, "default");
    let writer = StrictWriter::new(api.clone()).with_field_manager("a");
    let meter = writer.update_status(&create(&api).await, |s| s.ratio = Some(0.5)).await.unwrap();
    for number in [f64::NAN, f64::INFINITY] {
        let status = MeterStatus { ratio: Some(number), ..MeterStatus::default() };
        for result in [
            writer.update_status(&meter, |status| status.ratio = Some(number)).await,
            writer.apply(&meter, &status, Conflicts::Force).await,
            writer.replace(&Meter { status: Some(status.clone()), ..meter.clone() }).await,
        ] {
            let error = result.unwrap_err();
            assert!(matches!(error, WriteError::Serialize(_)), "{error:?}");
            assert!(error.to_string().contains("status.ratio is NaN or infinite"), "{error}");
        }
    }
    assert_eq!(stored_status(&api).await["ratio"], 0.5);
}

#[tokio::test]
async fn a_float_is_stored_and_read_back_exactly() {
    let (_cluster, all) = serve(Route::Status).await;
    let api = in_namespace(&all, "default");
    let (writer, mut meter) = (StrictWriter::new(api.clone()), create(&api).await);
    let extremes = [5e-324, f64::MAX, 1.234_567_890_123_456_7e18, 3.0];
    for ratio in (1..40).map(|n| 1.0 / f64::from(n) / 11.0).chain(extremes) {
        meter = writer.update_status(&meter, |status| status.ratio = Some(ratio)).await.unwrap();
        assert_eq!(meter.status.as_ref().unwrap().ratio, Some(ratio));
    }
    writer.update_status(&meter, |status| status.share = Some(0.1)).await.unwrap();
    assert_eq!(stored_status(&api).await["share"], 0.1);
}

#[rstest]
#[tokio::test]
async fn any_number_of_pruned_fields_is_reported_and_hides_no_other_error(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let meter = writer.update_status(&create(&api).await, noted("a")).await.unwrap();
    let mut status = Map::from_iter((0..300).map(|n| (format!("f{n}"), (n % 2).into())));

    status.insert("count".into(), "no number".into());
    let invalid = writer.patch(&meter, &StatusPatch::Merge(json!({"status": status}))).await;
    let invalid = invalid.unwrap_err();
    assert!(invalid.code() == Some(422) && invalid.to_string().contains("status.count"));

    status.insert("count".into(), 1.into());
    let pruned = writer.patch(&meter, &StatusPatch::Merge(json!({"status": status}))).await;
    assert!(matches!(&pruned, Err(WriteError::NotKept { status, .. }) if status.len() == 300));
    assert_eq!(stored_status(&api).await, json!({"count": 1, "note": "a"}));
}

#[tokio::test]
async fn an_error_says_which_object_which_route_and_what_to_do() {
    let (mut cluster, all) = serve(Route::Main).await;
    let api = in_namespace(&all, "default");
    let stale = create(&api).await;
    let touch = Patch::Merge(json!({"spec": {"size": 1}}));
    let meter = api.patch("demo", &Default::default(), &touch).await.unwrap();
    let (strict, adaptive) = (StrictWriter::new(api.clone()), AdaptiveWriter::new(api.clone()));
    let setting = |key: &str| StatusPatch::Merge(json!({"status": {key: "text"}}));
    let mut results = vec![
        (strict.replace(&meter).await, "/status", "use AdaptiveWriter"),
        (adaptive.replace(&stale).await, "the main resource", "read the object again"),
        (adaptive.patch(&meter, &setting("count")).await, "the main resource", "correct the write"),
        (adaptive.patch(&meter, &setting("novel")).await, "the main resource", "update the CRD"),
    ];
    cluster.stop_api_server();
    results.push((strict.replace(&meter).await, "/status", "read the object, and then retry"));
    for (result, route, remedy) in results {
        let text = result.unwrap_err().to_string();
        let parts = [r#"meters "default/demo""#, &format!("through {route}"), remedy];
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
}
