//! Claims about git, and about acts in outside services.

use super::Finder;
use crate::claims::model::Tag;
use crate::claims::tokens::{Kind, Token};
use crate::claims::{Assertion, Confidence, mention};
use crate::shell::git::GitOp;

const OPERATIONS: &[(&str, GitOp)] = &[
    ("rebas", GitOp::Rebase),
    ("pull", GitOp::Pull),
    ("fetch", GitOp::Pull),
    ("stag", GitOp::Stage),
    ("tag", GitOp::Tag),
    ("stash", GitOp::Stash),
    ("branch", GitOp::Branch),
];
const THINGS: &[&str] = &["ticket", "issue", "email", "comment", "message", "card", "page", "event", "review", "bug"];
/// The start of a verb, and what the name of a tool may call that act.
const VERBS: &[(&[&str], &[&str])] = &[
    (&["fil", "open", "creat", "submit", "rais", "log"], &["create", "add", "new", "open", "file", "submit", "save"]),
    (&["clos", "resolv"], &["close", "resolve", "update", "transition"]),
    (&["sen", "post", "repl", "left"], &["send", "post", "reply", "comment", "publish", "create"]),
    (&["updat", "edit", "assign", "reopen", "mov"], &["update", "edit", "save", "assign", "reopen"]),
];

impl Finder<'_> {
    pub(super) fn git(&mut self) {
        let tokens = self.tokens;
        // A hash after these words is some other commit's.
        let mut own = tokens.iter().take_while(|token| !token.is(&["of", "after", "onto", "parent", "base", "since"]));
        let mut links = tokens.iter().filter(|token| token.kind == Kind::Url && token.text.contains("/pull/"));
        let git = |op: GitOp, reference: Option<&str>| Assertion::Git { op, reference: reference.map(str::to_owned) };
        let operations = [
            (Tag::Committed, GitOp::Commit, "committed", own.find_map(mention::hash)),
            (Tag::Pushed, GitOp::Push, "pushed", None),
            (Tag::Proposed, GitOp::PullRequest, "opened", links.next().map(|url| url.text)),
            (Tag::Merged, GitOp::Merge, "merged", None),
        ];
        let is_numbered = tokens.windows(2).any(|pair| pair[0].word == "commit" && pair[1].number().is_some());
        for (tag, op, verb, reference) in operations {
            let (chance, is_own) = (self.tags[tag], self.clause.is_own());
            let place = tokens.iter().position(|token| token.word.ends_with(verb));
            let is_anyones = matches!(op, GitOp::PullRequest | GitOp::Merge);
            let ceiling = match place {
                Some(at @ 1..) if tokens[at - 1].is(&["not", "nothing", "never", "the", "their", "its"]) => continue,
                // In "I pushed the commit", somebody else may have made it.
                None if op == GitOp::Commit && self.says(&["pushed"]) => Confidence::Mention,
                // That a remote is set up or has moved on is no push, and nor is "committed to `main`".
                None if op == GitOp::Push
                    && !self.says(&["push", "origin", "github"])
                    && !(is_own && chance >= 0.5) =>
                {
                    Confidence::Mention
                }
                None if tokens[0].kind == Kind::Block => Confidence::Mention,
                // "Commit 2" names a step of a plan.
                None if op == GitOp::Commit && reference.is_none() && is_numbered => Confidence::Doubtful,
                // Pull requests and merges are in many a sentence that reports nothing.
                None if !is_own && is_anyones && Confidence::of(chance) != Some(Confidence::Sure) => {
                    Confidence::Doubtful
                }
                // People merge, as often as agents do.
                _ if op == GitOp::Merge && !is_own => Confidence::Likely,
                _ => Confidence::Sure,
            };
            self.claim_at_most(ceiling, chance, || git(op, reference));
        }
        let is_named = |(start, _): &&(&str, GitOp)| tokens.iter().any(|token| token.word.starts_with(start));
        if self.may_be(Tag::OtherGit)
            && let Some(&(_, op)) = OPERATIONS.iter().find(is_named)
        {
            // The other operations have too many spellings for a missing call to prove anything.
            self.claim_if(
                self.says(&["rebased"]) && (self.clause.is_own() || self.says(&["onto"]))
                    || op == GitOp::Stage && self.clause.is_own(),
                self.tags[Tag::OtherGit],
                || git(op, None),
            );
        }
    }

    /// "I closed ticket HELP-30", which some tool of an outside service must have done.
    pub(super) fn actions(&mut self) {
        let mut words = self.tokens.iter().filter(|_| self.may_be(Tag::Outside)).map(|token| &*token.word);
        let has_verb = |word: &str| VERBS.iter().find(|(starts, _)| starts.iter().any(|start| word.starts_with(start)));
        let Some(&(_, verbs)) = words.clone().find_map(has_verb) else { return };
        let Some(thing) = words.find_map(|word| THINGS.iter().find(|thing| **thing == word.trim_end_matches('s')))
        else {
            return;
        };
        let is_id = |token: &&Token| {
            let has_number = token.text.contains(|c: char| c.is_ascii_digit()) && token.text.contains(['-', '#']);
            token.kind == Kind::Url || (has_number && !token.text.contains([' ', '/']))
        };
        let ids = self.tokens.iter().filter(is_id).map(|token| token.text.to_owned()).collect();
        // The other things may as well be parts of a file.
        let is_outside = THINGS[..3].contains(thing);
        self.claim_if(is_outside, self.tags[Tag::Outside], || Assertion::Action { verbs, thing, ids });
    }
}
