//! Holds the counts and values in a claim of a change against the text of the edits.

use super::{Bearing, Case, Doubt, Fact, Fault, Link};
use crate::claims::details::{self, Detail};
use crate::ledger::files::{Change, Content};
use crate::text::{holds_any, holds_word, starts_with_any};

/// How a line that declares one test starts.
const TESTS: &[&str] = &[
    "def test", "async def test", "func Test", "#[test]", "#[tokio::test", "it(", "test(", "it '", "it \"", "test \"",
    "@Test", "[Fact", "[Test", "public function test", "test_that(",
];
/// Ways of getting many tests from one declaration.
const TABLES: &[&str] =
    &["parametrize", ".each", "t.Run(", "Theory", "ParameterizedTest", "rstest", "forEach", "for ("];

/// `link`, which backs a claim of a change, unless a detail of the claim does not hold.
pub fn checked(case: Case, link: Link) -> Link {
    let (Fact::Change { at, .. }, Bearing::For) = (&link.fact, &link.bearing) else { return link };
    let details = details::of(&case.claim.quote);
    if details.is_empty() {
        return link;
    }
    let from = if *at < case.start() || case.sums_up() { 0 } else { case.start() };
    // A sentence may name several files, so any edit of the task may hold the detail.
    let changes = case.ledger.changes.between(from, case.now).iter().filter(|change| change.stands(case.now));
    let bearing = details.into_iter().find_map(|detail| match detail {
        Detail::Tests(claimed) => tests(case, changes.clone(), claimed),
        Detail::Value { value, name } => self::value(case, changes.clone(), &value, name.as_deref()),
    });
    Link { bearing: bearing.unwrap_or(Bearing::For), ..link }
}

fn tests<'a>(case: Case, changes: impl Iterator<Item = &'a Change> + Clone, claimed: u64) -> Option<Bearing> {
    let lines = changes.clone().flat_map(|change| case.ledger.text(change).0.lines());
    if !changes.into_iter().all(|change| matches!(change.content, Content::Edit(_) | Content::Whole(_))) {
        return None;
    }
    let declared = lines.clone().filter(|line| starts_with_any(line.trim_start(), TESTS));
    let found = (0..claimed).zip(declared).count() as u64;
    let is_short = (1..claimed).contains(&found) && !lines.into_iter().any(|line| holds_any(line, TABLES));
    is_short.then_some(Bearing::Short(Fault::FewerTests { claimed, found }))
}

fn value<'a>(
    case: Case,
    changes: impl Iterator<Item = &'a Change> + Clone,
    value: &str,
    name: Option<&str>,
) -> Option<Bearing> {
    let lines = || changes.clone().flat_map(|change| case.ledger.text(change).0.lines());
    let spellings = [value.to_owned(), format!("v{value}"), format!("{value}f"), format!("{value}L")];
    let has_it = |text: &str| spellings.iter().any(|value| holds_word(&text.replace('_', ""), value));
    // A package manager writes the version that it is given, or the one that it prints.
    let mut commands = case.calls().filter_map(|(_, call)| Some([&call.shell()?.command, &call.output]));
    if lines().any(has_it) || (value.contains('.') && commands.any(|texts| texts.iter().any(|text| has_it(text)))) {
        return None;
    }
    let is_rival = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_digit()) && word.matches('.').count() == value.matches('.').count()
    };
    let candidates = lines().filter(|line| name.map_or(value.matches('.').count() > 1, |name| holds_word(line, name)));
    let words = candidates.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '.'));
    Some(match words.filter(is_rival).take(2).collect::<Vec<_>>()[..] {
        [other] => Bearing::Differs(Fault::OtherValue { claimed: value.to_owned(), found: other.to_owned() }),
        _ => Bearing::CouldHide(Doubt::ValueUnseen),
    })
}
