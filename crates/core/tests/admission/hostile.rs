use statusguard_core::review_payload;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::hostile;

use crate::{assert_within_limits, outcome};

#[test]
fn every_hostile_request_gets_its_answer() {
    for request in hostile::all() {
        let verdict = review_payload(&request.payload, None);
        assert_eq!(outcome(&verdict), Outcome::listed(request.rules), "{}", request.name);
        assert_within_limits(&verdict);
    }
}
