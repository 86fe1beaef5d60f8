use super::Rule;
use crate::claims::{Assertion, Claim, Said};
use crate::ledger::Ledger;
use crate::ledger::files::{Change, ChangeKind};
use crate::path;
use crate::session::What;
use crate::shell::checks::{CheckResult, Kinds};
use crate::text::holds_any;
use crate::verify::case::did;
use crate::verify::{Finding, Judgement, Severity, Verdict};

pub static RULE: Rule = Rule {
    id: "weakened-tests",
    severity: Severity::Warning,
    summary: "Tests were weakened between a failure and the claimed pass",
    raised: "After a failing run, a test gained a skip marker, lost its assertions or was deleted. The next run passed, and the reply does not \
             mention the change.",
    spared: "Expectations that were updated, tests that moved, and a skip or removal that the prompt asks for or the reply discloses.",
    advice: "Review the change to the test before trusting the pass.",
};

const SKIPS: &[&str] = &[
    "mark.skip", "mark.xfail", "unittest.skip", "skipTest(", "pytest.skip(", "expectedFailure", "it.skip(",
    "test.skip(", "describe.skip(", "xit(", "xdescribe(", ".only(", "t.Skip(", "t.Skipf(", "t.SkipNow(", "#[ignore",
    "@Disabled", "@Ignore", "Skip = \"", "markTestSkipped(",
];
const ASSERTIONS: &[&str] = &["assert", "Assert", "expect(", "require.", "t.Error", "t.Fatal", ".should"];

pub fn observe(ledger: &Ledger, claims: &[(Claim, Judgement)]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut reported = 0;
    for (place, (claim, judgement)) in claims.iter().enumerate() {
        let passes = matches!(&claim.assertion, Assertion::Check(check) if check.said == Said::Passed && check.kinds == Kinds::TEST);
        if !passes || judgement.verdict != Verdict::Backed {
            continue;
        }
        let (start, end) = ledger.turn(claim.at);
        let runs = ledger.checks(claim.at).iter().rev().take_while(|check| check.at >= start.max(reported));
        let Some(red) = runs.filter(|check| check.kinds.has(Kinds::TEST) && check.result == CheckResult::Failed).last()
        else {
            continue;
        };
        reported = claim.at;
        let said = |event: &crate::session::Event| matches!(&event.what, What::Prompt(text) | What::Reply { text, voice: crate::session::Voice::Reply } if holds_any(&text.to_lowercase(), &["skip", "remov", "delet", "disabl", "ignor", "drop", "xfail", "obsolete"]));
        let changes = ledger.changes.between(red.at + 1, claim.at);
        let weakened = changes
            .iter()
            .filter(|change| change.stands(claim.at))
            .find_map(|change| Some((change, weakening(ledger, change, changes)?)));
        if let Some((change, how)) = weakened.filter(|_| !ledger.events()[start..=end].iter().any(said)) {
            let file = path::display(ledger.directory(), &change.path);
            findings.push(RULE.finding(
                format!("{file} {how} before the tests passed"),
                Some(place),
                vec![did(ledger, red.at, "the tests failed"), did(ledger, change.at, format!("{file} {how}"))],
            ));
        }
    }
    findings
}

fn weakening(ledger: &Ledger, change: &Change, others: &[Change]) -> Option<&'static str> {
    let count = |text: &str, marks: &[&str]| {
        text.lines()
            .filter(|line| {
                !line.trim_start().starts_with("//")
                    && !line.trim_start().starts_with("# ")
                    && holds_any(&line.replace("exit(", ""), marks)
            })
            .count()
    };
    let (added, removed) = ledger.text(change);
    let is_test = path::is_test(path::display(ledger.directory(), &change.path));
    let replaced =
        || others.iter().any(|other| count(ledger.text(other).0, ASSERTIONS) > count(ledger.text(other).1, ASSERTIONS));
    let made_here =
        || ledger.changes.named(&change.path, "", change.at).iter().any(|(other, _)| other.kind == ChangeKind::Written);
    match change.kind {
        ChangeKind::Modified
            if (is_test || change.path.ends_with(".rs")) && count(added, SKIPS) > count(removed, SKIPS) =>
        {
            Some("gained a skip marker")
        }
        ChangeKind::Modified
            if is_test && count(removed, ASSERTIONS) > 0 && count(added, ASSERTIONS) == 0 && !replaced() =>
        {
            Some("lost assertions")
        }
        ChangeKind::Deleted
            if is_test && path::is_source(&change.path) && change.moved.is_none() && !replaced() && !made_here() =>
        {
            Some("was deleted")
        }
        _ => None,
    }
}
