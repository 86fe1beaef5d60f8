//! Holds a branch's commit messages and its description against its diff.
//!
//! A diff is turned into a session whose calls are its edits and whose last reply is the text, and is audited as any
//! other. Each commit gets such a session, and so does the range as a whole, in whose report the others are shown.

mod diff;
mod range;
mod runs;

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

pub use range::Range;

use crate::audit::audit;
use crate::gate::Gate;
use crate::ledger::Ledger;
use crate::report::{Depth, Report, view};
use crate::session::{Session, Voice, What};
use crate::text::count;
use crate::trace::Loaded;

/// A template's advice to the author, which a page does not show.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->").expect("the pattern is valid"));

/// `traces` are the sessions that the user named. Without any, those that the commits point to are taken.
pub fn review(
    range: &Range,
    description: &str,
    traces: Option<Loaded>,
    gate: &Gate,
    depth: Depth,
) -> anyhow::Result<Report> {
    let description = COMMENT.replace_all(description, "").replace("\r\n", "\n");
    let messages = range.commits.iter().map(|commit| commit.message.as_str());
    let mut session = diff::session(range, &range.start, "HEAD", &messages.chain([&*description]).collect::<Vec<_>>())?;
    session.id = format!("{}..HEAD", range.base);
    session.source = session.id.clone();
    session.title = Some(count(range.commits.len(), "commit"));
    let last = session.events.len() - 1;
    let first = last - range.commits.len();
    let mut whole = view_of(session, gate, depth);
    whole.workspace = Some(range.root.display().to_string());

    let judged = range.commits.par_iter().map(|commit| {
        // A merge has no diff of its own, and the message of an empty commit tells of some other one.
        let [parent] = &commit.parents[..] else { return Ok(None) };
        let mut session = diff::session(range, parent, &commit.hash, &[&commit.message])?;
        session.parent = Some(whole.id.clone());
        let has_edits = session.events.iter().filter_map(|event| event.call()).count() > 1;
        Ok(has_edits.then(|| view_of(session, gate, Depth::Full)))
    });
    let judged: Vec<Option<view::Session>> = judged.collect::<anyhow::Result<_>>()?;
    for (place, (view, commit)) in judged.into_iter().zip(&range.commits).enumerate() {
        let Some(mut view) = view else { continue };
        // What one message leaves out, another may tell.
        view.findings.retain(|finding| finding.left_out_of.is_none());
        absorb(&mut whole, view, first + place, Some(&commit.hash));
    }

    let Loaded { sessions, errors, .. } = traces.map_or_else(|| runs::checkpoints(range), Ok)?;
    if let Some(mut session) = runs::joined(sessions) {
        session.push(None, What::Prompt("Describe the change.".to_owned()));
        session.push(None, What::Reply { voice: Voice::Description, text: description });
        let at = session.events.len() - 1;
        let mut view = view_of(session, gate, Depth::Full);
        runs::keep_description(&mut view, at);
        let is_settled = |claim: &view::Claim| view.claims.iter().any(|other| other.quote == claim.quote);
        let is_open = |claim: &view::Claim| claim.said.at == last && claim.verdict == crate::decide::Verdict::Unclear;
        whole.retain_claims(|claim| !(is_open(claim) && claim.kind != "file" && is_settled(claim)));
        whole.work.checks = std::mem::take(&mut view.work.checks);
        absorb(&mut whole, view, last, None);
    }
    whole.accepted = view::settle(gate, &mut whole.findings, None);
    Ok(Report { sessions: vec![whole], errors, ..Report::default() })
}

fn view_of(session: Session, gate: &Gate, depth: Depth) -> view::Session {
    let audit = audit(Ledger::of(session, gate.declared_checks()), None, |file| gate.ignores(file));
    view::Session::of(&audit, depth)
}

/// Moves the claims and findings of `part` into `whole`, where their text is event `at`.
fn absorb(whole: &mut view::Session, part: view::Session, at: usize, commit: Option<&str>) {
    let said = |said: view::Said| view::Said { at, time: None, commit: commit.map(str::to_owned), ..said };
    let before = whole.claims.len();
    whole.ignored += part.ignored;
    whole.unread_replies += part.unread_replies;
    // The calls that the evidence counts are not those of `whole`.
    let unnumbered = |lines: Vec<view::Line>| lines.into_iter().map(|line| view::Line { call: None, ..line }).collect();
    for claim in part.claims {
        whole.claims.push(view::Claim { said: said(claim.said), evidence: unnumbered(claim.evidence), ..claim });
    }
    for finding in part.findings {
        let (said, evidence) = (said(finding.said), unnumbered(finding.evidence));
        whole.findings.push(view::Finding { claim: finding.claim.map(|it| it + before), said, evidence, ..finding });
    }
}
