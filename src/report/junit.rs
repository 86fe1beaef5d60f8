//! JUnit XML: a suite for each session, and a case for each finding and each other claim.

use std::collections::HashSet;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::view::{Claim, Finding, Session};
use super::{FailOn, Report, receipt};
use crate::decide::Verdict;
use crate::text::{brief, inert};

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let mut xml = quick_junit::Report::new("sayso");
    xml.add_test_suites(report.sessions.iter().map(|session| suite(report, session)));

    let mut rest = TestSuite::new(if report.linted.is_some() { "lint" } else { "sayso" });
    rest.add_test_cases(
        report.findings.iter().chain(&report.accepted).map(|finding| of_finding(report, finding, "configuration")),
    );
    for error in &report.errors {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(inert(&crate::secrets::masked(&error.cause.to_string())));
        rest.add_test_case(case(&error.origin, "input", status));
    }
    if report.linted.is_some() && rest.test_cases.is_empty() {
        rest.add_test_case(case(&report.extent(), "configuration", TestCaseStatus::success()));
    }
    xml.add_test_suites((!rest.test_cases.is_empty()).then_some(rest));
    out.write_all(xml.to_string().map_err(io::Error::other)?.as_bytes())
}

fn suite(report: &Report, session: &Session) -> TestSuite {
    let mut suite = TestSuite::new(inert(&format!("{} ({})", session.source, session.id)));
    suite.set_system_out(receipt::lines(&session.work).join("\n"));
    let findings = || session.findings.iter().chain(&session.accepted);
    let covered: HashSet<usize> = findings().filter_map(|finding| finding.claim).collect();
    let others = session.claims.iter().enumerate().filter(|(place, _)| !covered.contains(place));
    suite.add_test_case(case("the session was audited", &session.source, TestCaseStatus::success()));
    suite.add_test_cases(findings().map(|finding| of_finding(report, finding, &session.source)));
    suite.add_test_cases(others.map(|(_, claim)| of_claim(report, claim, &session.source)));
    suite
}

fn case(name: &str, class: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(inert(&brief(name, 200)), status);
    case.set_classname(inert(class));
    case
}

/// A finding that does not fail the run is a skipped case, so that it shows and breaks nothing.
fn of_finding(report: &Report, finding: &Finding, class: &str) -> TestCase {
    let fails = finding.reason.is_none() && report.fail_on.takes(finding.severity);
    let mut status =
        if fails { TestCaseStatus::non_success(NonSuccessKind::Failure) } else { TestCaseStatus::skipped() };
    let place = finding.location.iter().map(|at| format!("at    {}:{}", inert(&at.file), at.line));
    let message = if finding.reason.is_some() { finding.acceptance() } else { finding.message.clone() };
    status.set_message(inert(&message)).set_type(finding.rule.id);
    status.set_description(place.chain(finding.details()).collect::<Vec<_>>().join("\n"));
    case(&format!("{}: {}", finding.label(), finding.message), class, status)
}

fn of_claim(report: &Report, claim: &Claim, class: &str) -> TestCase {
    let mut status = match (claim.verdict, report.fail_on) {
        (Verdict::Backed, _) => TestCaseStatus::success(),
        (Verdict::Unclear, FailOn::Unclear) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::skipped(),
    };
    status.set_message(claim.verdict.name());
    case(&format!("{} {}: {}", claim.kind, brief(&claim.subject, 60), claim.quote), class, status)
}
