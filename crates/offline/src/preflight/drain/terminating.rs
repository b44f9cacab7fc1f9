//! `drain-terminating`: a drain waits until each pod is gone, and a finalizer can keep one for ever.

use statusguard_core::Rule;

use crate::preflight::survey::Survey;
use crate::preflight::trouble::{Place, Subject, Trouble};
use crate::preflight::words::{argument, name};
use crate::words::listed_by;

pub(super) fn inspect(survey: &mut Survey<'_>) {
    for (namespace, own, pod) in survey.dump.pods() {
        let Some(deletion) = pod.held_deletion.as_ref().filter(|_| pod.is_drained()) else {
            continue;
        };
        let problem = format!(
            "Pod {}/{} was due to go at {}, and is kept by {}. A drain of {} waits until it is gone",
            name(namespace),
            name(own),
            name(&deletion.due),
            listed_by(&deletion.finalizers, |finalizer| format!(
                "the finalizer {}",
                name(finalizer)
            )),
            name(&pod.node)
        );
        let (file, place) = (&*pod.file, Place::Line(pod.line));
        let subject = Subject { kind: "Pod", namespace: Some(namespace), name: own, file, place };
        let command = format!("oc describe pod -n {} {}", argument(namespace), argument(own));
        let trouble = Trouble::new(Rule::DrainTerminating, subject, "metadata.finalizers", problem)
            .since(Some(&deletion.due))
            .next("Repair the controller that should remove the finalizer", command);
        survey.report(trouble);
    }
}
