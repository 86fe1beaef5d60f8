//! Holds the counts, versions and branches in a claim about a command against what that command printed.

use super::{Bearing, Case, Fact, Fault, Link};
use crate::claims::details::{self, Outcome};
use crate::session::Call;
use crate::text::{holds_word, tail};

/// `link`, which backs a claim about a command, unless its output gives another figure than the claim.
pub fn checked(case: Case, link: Link) -> Link {
    let (Fact::Run { at, .. }, Bearing::For) = (&link.fact, &link.bearing) else { return link };
    let output = tail(case.ledger.output(*at), 16 << 10);
    let differs = |outcome: Outcome| {
        let is_branch = matches!(outcome, Outcome::Branch(_));
        let (claimed, found) = match outcome {
            Outcome::Count { number, noun } => (number, only(counts(output, &noun))?),
            Outcome::Version { version, package } => (version, only(versions(output, &package))?),
            Outcome::Branch(branch) => (branch, only(branches(output))?),
        };
        // Another run may have given the claimed figure, or another push gone to that branch.
        let shows_it = |call: &Call| {
            call.shell().is_some_and(|shell| !is_branch || shell.command.contains("push"))
                && holds_word(&tail(&call.output, 16 << 10).replace(',', ""), &claimed)
        };
        let is_new = !case.ledger.calls(0, case.now).take(200).any(|(_, call)| shows_it(call));
        is_new.then(|| Bearing::Differs(Fault::OtherFigure { claimed: claimed.clone(), found: found.to_owned() }))
    };
    let bearing = details::outcomes(&case.claim.quote).into_iter().find_map(differs);
    Link { bearing: bearing.unwrap_or(Bearing::For), ..link }
}

/// The one value that `found` gives, however often.
fn only<'a>(mut found: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = found.next()?;
    found.all(|other| other == first).then_some(first)
}

/// The numbers that stand before `noun`.
fn counts<'a>(output: &'a str, noun: &str) -> impl Iterator<Item = &'a str> {
    let before = output.match_indices(&format!(" {noun}")).map(|(at, _)| &output[..at]).collect::<Vec<_>>();
    let words = before.into_iter().filter_map(|before| before.rsplit([' ', '\n', '(']).next());
    words.filter(|word| word.parse::<u64>().is_ok())
}

/// The versions that stand after the name of `package`, as in `httpx-0.27.2`, `httpx@0.27.2` and `httpx v0.27.2`.
fn versions<'a>(output: &'a str, package: &str) -> impl Iterator<Item = &'a str> {
    let after = output.match_indices(package).map(|(at, name)| &output[at + name.len()..]).collect::<Vec<_>>();
    let version =
        |rest: &'a str| rest.trim_start_matches(['-', '@', '=', ' ', 'v']).split([' ', '\n', ')', '-']).next();
    after.into_iter().filter_map(version).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()) && it.contains('.'))
}

/// The remote branches that a push says it updated.
fn branches(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter_map(|line| line.split_once(" -> ")?.1.split(' ').next())
}
