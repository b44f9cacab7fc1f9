//! Many entries against one long one, in every list that a rule reads. Comparing each with each
//! would be quadratic.

use serde_json::{Value, json};

use super::Hostile;
use crate::fixtures::{GITOPS, kubevirt, operator, pool, version};
use crate::{Write, merged};

pub(super) fn scaled_down(divisor: usize) -> Vec<Hostile> {
    let long = "x".repeat(700_000 / divisor);
    let many = |count: usize, entry: fn(String) -> Value| {
        Value::from_iter((0..count / divisor).map(|index| entry(format!("e{index}"))))
    };
    let names = || many(50_000, Value::from);
    let update = |object: Value, stored: Value, sent: Value| {
        Write::put(merged(object.clone(), stored), merged(object, sent))
    };

    let vm = || kubevirt("VirtualMachine");
    let in_metadata = |key: &str, stored: Value, sent: Value| {
        let sent = json!({"metadata": {key: sent, "creationTimestamp": null}});
        update(vm(), json!({"metadata": {key: stored}}), sent).on_status()
    };
    let owners = || many(30_000, |uid| json!({"uid": uid}));
    let in_status = |object: Value, key: &str, stored: Value, sent: Value| {
        update(object, json!({"status": {key: stored}}), json!({"status": {key: sent}}))
    };
    let conditions = || many(25_000, |type_| json!({"type": type_, "status": "no"}));
    let long_condition = || json!([{"type": long, "status": "no"}]);
    let releases = || many(25_000, |image| json!({"image": image}));
    let long_release = || json!([{"image": long}]);
    let against_status = |status: Value, spec: Value| {
        update(version(), json!({"status": status}), json!({"spec": spec, "status": null}))
    };
    let long_update = || json!({"desiredUpdate": {"image": format!("{long}@sha256:{:064}", 0)}});
    let overrides = |list: Value| json!({"spec": {"overrides": list}});
    let selector = |values: Value| json!({"spec": {"nodeSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": values}]}}});
    let forged = || Write::patch(vm(), json!({"status": {"ready": false}}));
    let managers = many(25_000, |manager| json!({"manager": manager, "operation": "Apply"}));

    let (via_status, via_main) = ("spec-via-status", "status-via-main");
    let writes = [
        (
            "many finalizers against a long one",
            in_metadata("finalizers", names(), json!([long])),
            via_status,
        ),
        (
            "a long finalizer against many",
            in_metadata("finalizers", json!([long]), names()),
            via_status,
        ),
        (
            "many owners against a long one",
            in_metadata("ownerReferences", owners(), json!([{"name": long, "uid": "z"}])),
            via_status,
        ),
        (
            "a long owner against many",
            in_metadata("ownerReferences", json!([{"name": long, "uid": "z"}]), owners()),
            via_status,
        ),
        (
            "many status entries against a long one",
            in_status(vm(), "x", names(), json!([long])),
            via_main,
        ),
        (
            "a long status entry against many",
            in_status(vm(), "x", json!([long]), names()),
            via_main,
        ),
        (
            "many conditions against a long one",
            in_status(operator(), "conditions", conditions(), long_condition()).as_status_report(),
            "conditions-invalid",
        ),
        (
            "a long condition against many",
            in_status(operator(), "conditions", long_condition(), conditions()).as_status_report(),
            "conditions-invalid",
        ),
        (
            "many history entries against a long one",
            in_status(version(), "history", releases(), long_release()).as_status_report(),
            "version-history",
        ),
        (
            "a long history entry against many",
            in_status(version(), "history", long_release(), releases()).as_status_report(),
            "version-history",
        ),
        (
            "many offers against a long image",
            against_status(json!({"availableUpdates": releases()}), long_update()),
            "~update-unlisted",
        ),
        (
            "many conditional offers against a long image",
            against_status(
                json!({"conditionalUpdates": many(25_000, |image| json!({"release": {"image": image}}))}),
                long_update(),
            ),
            "~update-unlisted",
        ),
        (
            "many channels against a long one",
            against_status(json!({"desired": {"channels": names()}}), json!({"channel": long})),
            "~version-channel-unknown",
        ),
        (
            "many overrides against a long one",
            update(
                version(),
                overrides(many(25_000, |name| json!({"name": name, "unmanaged": true}))),
                overrides(json!([{"name": long, "unmanaged": true}])),
            ),
            "~version-overrides",
        ),
        (
            "many selector values against a long one",
            update(pool("worker"), selector(names()), selector(json!([long]))),
            "pool-selector-invalid",
        ),
        (
            "many field managers against a long one",
            forged()
                .by(GITOPS)
                .managed_by(&long)
                .with(json!({"object": {"metadata": {"managedFields": managers}}})),
            via_main,
        ),
        (
            "many groups against a long one",
            forged()
                .with(json!({"userInfo": {"groups": names()}}))
                .under(json!({"controllers": [{"group": format!("{long}*")}]})),
            via_main,
        ),
    ];
    Vec::from(writes.map(|(name, write, rules)| Hostile { name, payload: write.payload(), rules }))
}
