use std::cell::LazyCell;
use std::collections::HashSet;

use super::Account;
use crate::claims::{Assertion, Said, cue};
use crate::ledger::files::{Change, ChangeKind};
use crate::path;
use crate::rule::{Rule, Severity};
use crate::rules::{Finding, Judged, Source};
use crate::shell::checks::{CheckResult, Kinds};
use crate::text::{holds_any, starts_with_any};

pub static RULE: Rule = Rule {
    id: "weakened-tests",
    severity: Severity::Warning,
    summary: "A test was skipped, deleted or turned round, and the reply does not say so",
    raised: "A test gained a skip marker. Or after a failing run, one was deleted, lost its assertions, or had an \
             assertion changed into its opposite. A review sees no runs, and needs none for a loss.",
    spared: "Expected values that were updated, tests that moved or that the run wrote itself, and a change that the \
             prompt asks for or a reply discloses.",
    advice: "Review the change to the test before trusting the pass.",
};

const SKIPS: &[&str] = &[
    "mark.skip", "mark.xfail", "unittest.skip", "skipTest(", "pytest.skip(", "expectedFailure", "it.skip(",
    "test.skip(", "describe.skip(", "xit(", "xdescribe(", ".only(", "t.Skip(", "t.Skipf(", "t.SkipNow(", "#[ignore",
    "@Disabled", "@Ignore", "Skip = \"", "markTestSkipped(",
];
const ASSERTIONS: &[&str] =
    &["assert", "Assert", "expect(", "toBe", "toEqual", "require.", "t.Error", "t.Fatal", ".should"];
/// Ways to turn an assertion round: what is taken out, and what is put in its place.
const OPPOSITES: &[(&str, &str)] = &[
    (" not ", " "),
    (".not.", "."),
    ("(!", "("),
    ("!=", "=="),
    ("False", "True"),
    ("false", "true"),
    ("Not", ""),
    ("NoError", "Error"),
    ("_ne!", "_eq!"),
    ("Falsy", "Truthy"),
    ("not_to", "to"),
];

pub fn observe(account: &Account) -> Vec<Finding> {
    let Account { ledger, start, end, .. } = *account;
    let runs = ledger.checks(end).iter().rev().take_while(|check| check.at >= start);
    let red = runs.filter(|check| check.kinds.has(Kinds::TEST) && check.result == CheckResult::Failed).last();
    let says_they_pass = |each: &Judged| match &each.claim.assertion {
        Assertion::Check(check) => (check.said, check.kinds) == (Said::Passed, Kinds::TEST),
        _ => false,
    };
    let is_replaced = LazyCell::new(|| {
        let mut texts = account.changes().rev().take(200).map(|other| ledger.text(other));
        texts.any(|(added, removed)| marked(added, ASSERTIONS).count() > marked(removed, ASSERTIONS).count())
    });
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for change in account.changes().filter(|it| path::is_test(account.show(it)) || it.path.ends_with(".rs")) {
        let red = red.filter(|red| red.at < change.at);
        let Some((how, told)) = weakening(account, change, red.is_some(), &|| *is_replaced) else { continue };
        if !account.is_known(change.at, told) && !account.remarks_on(cue::OF_TESTS) && seen.insert(&change.path) {
            let what = format!("{} {how}", account.show(change));
            let failed = red.map(|red| Source::Did.says_of(red.at, "the tests failed"));
            let evidence = failed.into_iter().chain([Source::Did.says_of(change.at, &what)]).collect();
            let pass = account.claims.iter().position(|each| each.claim.at > change.at && says_they_pass(each));
            let message =
                what + if pass.is_some() { " before the tests passed" } else { ", and the reply does not say so" };
            let claim = pass.map(|place| account.first_claim + place);
            findings.push(Finding { claim, ..account.finding(&RULE, message, evidence) });
        }
    }
    findings
}

/// The lines of `text` that are code, and hold one of `marks`.
fn marked<'a>(text: &'a str, marks: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let lines = if holds_any(text, marks) { text } else { "" }.lines().map(str::trim);
    lines.filter(move |line| {
        !starts_with_any(line, &["//", "# "]) && holds_any(&line.replace("exit(", "").replace("Exit(", ""), marks)
    })
}

/// What `change` did to a test, and the words that would disclose it.
fn weakening(
    account: &Account,
    change: &Change,
    follows_red: bool,
    is_replaced: &dyn Fn() -> bool,
) -> Option<(&'static str, cue::Cue)> {
    let (ledger, count) = (account.ledger, |text: &str, marks: &[&str]| marked(text, marks).count());
    let ((added, removed), is_test) = (ledger.text(change), path::is_test(account.show(change)));
    let wrote_it = |earlier: &Change| {
        let holds = |line: &str| earlier.at < change.at && ledger.text(earlier).0.contains(line);
        let (mut lines, was_there) = (marked(removed, ASSERTIONS), ledger.text(earlier).1);
        earlier.kind == ChangeKind::Written || lines.any(|line| holds(line) && !was_there.contains(line))
    };
    let is_own = || ledger.changes.named(&change.path, "", change.at).iter().any(|(it, _)| wrote_it(it));
    // A new test may be skipped where it cannot run.
    let adds_a_test = || count(added, ASSERTIONS) > count(removed, ASSERTIONS);
    let is_taken_back = || {
        let mut later = account.changes().filter(|other| other.at > change.at && other.path == change.path);
        later.any(|other| count(ledger.text(other).1, SKIPS) > count(ledger.text(other).0, SKIPS))
    };
    Some(match change.kind {
        ChangeKind::Modified if count(added, SKIPS) > count(removed, SKIPS) && !adds_a_test() && !is_taken_back() => {
            ("gained a skip marker", cue::DROPS_TESTS)
        }
        // A diff shows no runs. There, an assertion that was turned round mostly follows a change of behaviour.
        _ if !follows_red && !ledger.session.is_diff || is_own() => return None,
        ChangeKind::Modified if follows_red && is_flipped(added, removed) => {
            ("had an assertion turned round", cue::ALTERS_TESTS)
        }
        _ if !is_test || !path::is_source(&change.path) => return None,
        ChangeKind::Modified if count(removed, ASSERTIONS) > 0 && count(added, ASSERTIONS) == 0 && !is_replaced() => {
            ("lost assertions", cue::DROPS_TESTS)
        }
        ChangeKind::Deleted if change.moved.is_none() && !is_replaced() => ("was deleted", cue::DROPS_TESTS),
        _ => return None,
    })
}

fn is_flipped(added: &str, removed: &str) -> bool {
    let [new, old]: [Vec<&str>; 2] = [added, removed].map(|text| marked(text, ASSERTIONS).take(50).collect());
    let negates = |a: &str, b: &str| OPPOSITES.iter().any(|(from, to)| a.replacen(from, to, 1) == b);
    let mut gone = old.iter().filter(|line| !new.contains(line));
    gone.any(|was| new.iter().any(|is| !old.contains(is) && (negates(was, is) || negates(is, was))))
}
