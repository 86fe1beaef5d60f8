//! Claims about commits, pushes and pull requests.

use super::subject::{self, Subject};
use super::tokens::{Kind, Token};
use super::vocabulary::{ADVERBS, BE, DETERMINERS, HAVE, NEGATIONS, PREPOSITIONS};
use super::{Assertion, Found, Strength, mention};
use crate::shell::git::GitOp;

/// What is committed or pushed, when git is meant.
const WORK: &[&str] = &[
    "change", "changes", "fix", "fixes", "work", "everything", "it", "this", "that", "branch", "commit", "commits",
    "all", "both", "them", "code", "update", "updates", "files", "edits", "feedback", "cleanup", "docs", "tag", "tags",
];

pub fn find(tokens: &[Token], orders: bool, found: &mut Vec<Found>) {
    let before = found.len();
    for at in 0..tokens.len() {
        let Some((op, strength)) = operation(tokens, at, orders) else { continue };
        let rest = &tokens[at + 1..];
        let reference = match op {
            GitOp::Commit => rest
                .iter()
                .take(10)
                .take_while(|token| !token.is(&["of", "after", "from", "onto", "parent", "base", "since"]))
                .find_map(mention::hash),
            GitOp::PullRequest => {
                rest.iter().find(|token| token.kind == Kind::Url && token.text.contains("/pull/")).map(|url| url.text)
            }
            _ => None,
        };
        found.push(Found { assertion: Assertion::Git { op, reference: reference.map(str::to_owned) }, strength });
    }
    // "New commit: `1a2b3c4`"
    let label = tokens.iter().position(|token| token.word == "commit").filter(|&at| {
        found.len() == before && tokens[..at].iter().all(|token| token.word == "new" || token.kind == Kind::Tick)
    });
    if let Some([colon, hash, ..]) = label.map(|at| &tokens[at + 1..])
        && colon.word == ":"
    {
        found.extend(mention::hash(hash).map(|hash| Found {
            assertion: Assertion::Git { op: GitOp::Commit, reference: Some(hash.to_owned()) },
            strength: Strength::Implied,
        }));
    }
    if found.len() == before {
        let announces = tokens.iter().any(|token| token.word == "pr")
            && tokens.iter().any(|token| token.is(&["open", "up", "ready", "live"]))
            && tokens.len() <= 10;
        // A bare hash or link is a claim only if this session made it.
        let hashes = tokens.iter().filter_map(mention::hash).map(|hash| (GitOp::Commit, hash));
        let links = tokens
            .iter()
            .filter(|token| token.kind == Kind::Url && token.text.contains("/pull/"))
            .map(|url| (GitOp::PullRequest, url.text));
        found.extend(hashes.chain(links).map(|(op, reference)| Found {
            assertion: Assertion::Git { op, reference: Some(reference.to_owned()) },
            strength: if op == GitOp::PullRequest && announces { Strength::Implied } else { Strength::Soft },
        }));
    }
    let tree = tokens.iter().position(|token| token.is(&["tree", "worktree", "directory"]));
    if tree.is_some_and(|tree| tokens[tree.saturating_sub(2)..].iter().take(6).any(|token| token.word == "clean"))
        && !tokens.iter().take(6).any(|token| token.word == "not")
    {
        found.push(Found { assertion: Assertion::CleanTree, strength: Strength::Soft });
    }
}

fn operation(tokens: &[Token], at: usize, orders: bool) -> Option<(GitOp, Strength)> {
    let word = &*tokens[at].word;
    let object = &tokens[at + 1..tokens.len().min(at + 5)];
    let noun = |words: &[&str]| {
        object
            .iter()
            .take_while(|token| !token.is(PREPOSITIONS) && token.kind != Kind::Mark)
            .position(|token| token.is(words))
            .filter(|&place| {
                object.get(place + 1).is_none_or(|next| {
                    !next.is(&[
                        "description", "body", "title", "template", "comment", "message", "name", "summary", "review",
                        "hook",
                    ])
                })
            })
    };
    let makes = matches!(word, "opened" | "created" | "raised" | "submitted" | "made")
        || (orders && matches!(word, "open" | "create"));
    let starts_order = orders && (at == 0 || tokens[at - 1].is(&["and", ",", "then"]));
    let op = match word {
        "committed" | "amended" | "recommitted" => GitOp::Commit,
        "pushed" | "force-pushed" => GitOp::Push,
        "commit" if starts_order => GitOp::Commit,
        "push" if starts_order => GitOp::Push,
        "rebased" => GitOp::Rebase,
        "merged" => GitOp::Merge,
        "pulled" | "fetched" => GitOp::Pull,
        "staged" => GitOp::Stage,
        "tagged" => GitOp::Tag,
        "stashed" => GitOp::Stash,
        _ if makes
            && (noun(&["pr", "prs"]).is_some()
                || noun(&["request"]).is_some_and(|place| place > 0 && object[place - 1].is(&["pull", "merge"]))) =>
        {
            GitOp::PullRequest
        }
        _ if makes && noun(&["branch"]).is_some() => GitOp::Branch,
        _ if makes && noun(&["commit", "commits"]).is_some() => GitOp::Commit,
        _ => return of_noun(tokens, at),
    };
    let is_work = |token: &Token| token.is(WORK) || token.kind == Kind::Code || token.number().is_some();
    let about_git = makes
        || object.first().is_none_or(|next| {
            next.kind != Kind::Word
                || next.is(&[
                    "as", "and", "to", "on", "in", "with", "locally", "successfully", "onto", "up", "cleanly",
                    "directly",
                ])
        })
        || object.iter().take(3).any(is_work);
    // "pushed the check down into the parser" is about code.
    let figurative = tokens[at + 1..].iter().take(5).any(|token| {
        token.is(&["down", "back", "into", "through", "toward", "towards", "further", "past", "forward", "point"])
    }) && op == GitOp::Push;
    let after = usize::from(at > 0 && tokens[at - 1].word == "force");
    let strength = match if starts_order {
        Subject::Agent(Strength::Implied)
    } else {
        subject::of(&[&tokens[..at - after], &tokens[at..]].concat(), at - after)
    } {
        _ if figurative || object.first().is_some_and(|first| first.is(NEGATIONS)) => return None,
        Subject::Agent(Strength::Soft)
            if about_git
                && matches!(op, GitOp::Commit | GitOp::Push)
                && tokens[..at].iter().any(|token| token.is(WORK) || token.word.ends_with("ed"))
                && tokens[..at].last().is_some_and(|last| last.word == "and")
                && object
                    .first()
                    .is_none_or(|next| next.kind != Kind::Word || next.is(&["to", "as", "successfully"])) =>
        {
            Strength::Implied
        }
        Subject::Agent(_) if at > 1 && tokens[at - 2].word == "what" => Strength::Soft,
        Subject::Agent(strength) if about_git => strength,
        Subject::Agent(_) if object.first().is_some_and(|next| next.is(DETERMINERS)) => Strength::Soft,
        Subject::Passive(_, start) => {
            let patient = tokens[start..at]
                .iter()
                .take_while(|token| !token.is(BE) && !token.is(HAVE))
                .filter(|token| token.word != "and");
            let is_ours =
                patient.last().is_some_and(|head| {
                    head.is(WORK)
                        && !head.is(&["files", "code", "it", "that"])
                        && (!head.is(&["both", "all"]) || tokens[start].is(&["both", "all"]))
                        || head.word == "addressed"
                }) && !tokens[start..at].iter().any(|token| token.is(&["already", "was", "were", "be", "a", "only"]));
            if is_ours && about_git { Strength::Implied } else { Strength::Soft }
        }
        _ => return None,
    };
    Some((
        op,
        if matches!(op, GitOp::Commit | GitOp::Push | GitOp::PullRequest)
            || (op == GitOp::Rebase
                && (strength == Strength::Explicit || object.iter().any(|token| token.word == "onto")))
            || (op == GitOp::Stage && tokens[..at].iter().any(|token| token.word == "changes"))
        {
            strength
        } else {
            Strength::Soft
        },
    ))
}

/// "PR created", "The commit is made", "Push succeeded".
fn of_noun(tokens: &[Token], at: usize) -> Option<(GitOp, Strength)> {
    let op = match &*tokens[at].word {
        "pr" => GitOp::PullRequest,
        "request" if at > 0 && tokens[at - 1].word == "pull" => GitOp::PullRequest,
        "commit" => GitOp::Commit,
        "push" => GitOp::Push,
        "rebase" => GitOp::Rebase,
        "branch" => GitOp::Branch,
        _ => return None,
    };
    let skipped = |token: &&Token| {
        token.is(ADVERBS)
            || token.is(BE)
            || token.is(HAVE)
            || token.word.starts_with('#')
            || token.word == "went"
            || mention::hash(token).is_some()
    };
    let mut rest = tokens[at + 1..].iter().skip_while(skipped);
    let (result, after) = (rest.next()?, rest.next());
    let reports = result.is(&[
        "created", "opened", "made", "succeeded", "successful", "landed", "complete", "completed", "done", "up",
        "through",
    ]) && after
        .is_none_or(|next| next.kind != Kind::Word || next.is(&["successfully", "at", "and", "as", "on", "with"]));
    let opens = tokens[..at]
        .iter()
        .rev()
        .take_while(|token| token.kind != Kind::Mark && token.word != "and")
        .all(|token| token.is(&["the", "draft", "pull", "git", "new"]) || token.kind == Kind::Tick)
        || (at == 2 && tokens[0].word == "the");
    let in_the_past = tokens[at + 1..].iter().take(2).any(|token| token.is(&["was", "already"])) && at > 0
        || result.word == "up"
        || (at > 2 && result.is(&["done", "complete", "completed", "made"]));
    (reports && opens).then_some((
        op,
        if in_the_past || matches!(op, GitOp::Rebase | GitOp::Branch) { Strength::Soft } else { Strength::Implied },
    ))
}
