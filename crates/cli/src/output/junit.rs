//! A check report as JUnit XML: a test for each object, and one for each fault in the input.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use statusguard_offline::{InputError, ObjectReport, Report};

use super::{UNCHECKED, printable, summary, title};

pub fn report(report: &Report) -> String {
    closed_by(report, "check", &summary(report))
}

pub fn closed_by(report: &Report, command: &str, closing: &str) -> String {
    let mut suite = TestSuite::new(format!("statusguard {command}"));
    suite.add_test_cases(report.objects.iter().map(object_case));
    suite.add_test_cases(report.unchecked.iter().map(unchecked_case));
    suite.add_test_cases(report.errors.iter().map(error_case));
    suite.set_system_out(closing);
    let mut xml = quick_junit::Report::new("statusguard");
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to a string cannot fail")
}

fn object_case(object: &ObjectReport) -> TestCase {
    let file = printable(&object.subject.file);
    let findings = object.findings.iter();
    let lines = findings.map(|found| {
        format!(
            "{file}:{}: {} {}\n",
            found.subject.line,
            found.finding.level,
            printable(&found.finding.to_string())
        )
    });
    let details: String = lines.collect();
    let mut case = TestCase::new(title(&object.subject), TestCaseStatus::success());
    if !object.allowed {
        let rules: Vec<_> = object.findings.iter().map(|found| found.finding.rule.id()).collect();
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_message(rules.join(", ")).set_description(details);
    } else if !details.is_empty() {
        case.set_system_out(details);
    }
    case.set_classname(file);
    case
}

fn unchecked_case(why: &InputError) -> TestCase {
    let mut case = TestCase::new("input", TestCaseStatus::skipped());
    case.status.set_message(printable(&format!("{UNCHECKED} {}.", why.message)));
    case.set_classname(printable(&why.file));
    case
}

fn error_case(error: &InputError) -> TestCase {
    let mut case = TestCase::new("input", TestCaseStatus::non_success(NonSuccessKind::Error));
    case.status.set_message(printable(&error.to_string()));
    case.set_classname(printable(&error.file));
    case
}
