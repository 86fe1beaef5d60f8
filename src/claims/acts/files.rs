//! Claims that files were changed, read or left alone.

use super::Finder;
use crate::claims::blocks::Shape;
use crate::claims::model::{Role, Tag};
use crate::claims::objects::Object;
use crate::claims::reading::Reading;
use crate::claims::tokens::Token;
use crate::claims::words::distinctive;
use crate::claims::{Assertion, Confidence, Verb};

/// Work that names no file is tied to a call by its words alone, so it has to be likelier than not to be claimed.
const UNNAMED: f32 = 0.5;
const DENIES: &[&str] = &["not", "no", "never", "nothing", "none", "without", "left", "alone", "kept", "zero"];

impl Finder<'_> {
    pub(super) fn changes(&mut self, lead: Option<&Reading>) {
        let (tokens, before) = (self.tokens, self.found.len());
        let change = |verb: Verb, file: Option<&str>| Assertion::Change {
            verb,
            file: file.map(str::to_owned),
            words: distinctive(tokens),
        };
        let removes = self.says(&["removed", "remove", "dropped", "drop"]);
        for (at, object, roles) in self.objects() {
            let Object::File(file) = object else { continue };
            let is_option = self.tokens[at.saturating_sub(1)..].iter().take(3).any(|token| token.word == "or");
            let (verb, chance) = match () {
                // What is removed from a file leaves the file there.
                () if self.tokens[at.saturating_sub(1)].is(&["from", "in"]) && removes => (Verb::Modify, 1.0),
                () if roles[Role::Deleted] >= 0.5 => {
                    (if removes { Verb::Remove } else { Verb::Delete }, roles[Role::Deleted])
                }
                () if roles[Role::Moved] >= 0.5 => (Verb::Move, 1.0),
                () if roles[Role::Created] < 0.5 => (Verb::Modify, 1.0),
                () => (if self.says(&["added", "add"]) { Verb::Add } else { Verb::Create }, 1.0),
            };
            self.claim_if(file.certain && !is_option, roles[Role::Changed].min(chance), || {
                change(verb, Some(&file.path))
            });
        }
        if self.tags[Tag::Changed] < UNNAMED || self.found[before..].iter().any(|found| found.confidence.is_firm()) {
            return;
        }
        // Under a file's name, the items tell of changes to that file.
        if let Some([heading]) = lead.filter(|lead| lead.clause.objects.len() == 1).map(|lead| &lead.found[..])
            && let Assertion::Change { file: Some(file), .. } = &heading.assertion
            && lead.is_some_and(|lead| lead.clause.tokens.len() <= 8)
        {
            let chance = heading.chance.min(self.tags[Tag::Changed]);
            self.claim_if(heading.confidence.is_firm(), chance, || change(Verb::Modify, Some(file)));
        }
        let verb =
            if removes || self.says(&["deleted", "delete", "moved", "renamed"]) { Verb::Move } else { Verb::Modify };
        self.claim(self.tags[Tag::Changed], || change(verb, None));
    }

    pub(super) fn reads(&mut self) {
        let (tokens, before) = (self.tokens, self.found.len());
        for (_, object, roles) in self.objects() {
            let Object::File(file) = object else { continue };
            // A file can be "checked" or "reviewed" through a search or a diff.
            let is_plain = file.certain && self.clause.is_own() && self.says(&["read", "reread", "re-read"]);
            let read = || Assertion::Read { file: Some(file.path.clone()), words: Vec::new() };
            self.claim_if(is_plain, roles[Role::Read], read);
        }
        // That something was looked at must not back a sentence whose point is a change, a pass or a commit.
        let has_more = self.tags[Tag::Changed] >= UNNAMED || self.may_be(Tag::Passed) || self.may_be(Tag::Committed);
        let only_reads = self.tags[Tag::Read] >= UNNAMED && !has_more;
        if only_reads && self.found[before..].iter().all(|it| it.confidence == Confidence::Mention) {
            self.claim_if(false, self.tags[Tag::Read], || Assertion::Read { file: None, words: distinctive(tokens) });
        }
    }

    pub(super) fn denials(&mut self, lead: Option<&Reading>) {
        // The mere absence of a call backs a denial, so words must be likelier than not to be one.
        let likeliest =
            self.objects().map(|(.., roles)| roles[Role::Untouched]).fold(self.tags[Tag::Nothing], f32::max);
        if likeliest < UNNAMED || self.says(&["could", "unable", "failed"]) {
            return;
        }
        // "Since the review" and "except for the header" limit a denial in ways that the record cannot follow.
        let is_plain = !self.says(&[
            "since", "after", "except", "beyond", "other", "otherwise", "else", "further", "again", "'s", "directly",
            "manually", "besides", "apart", "for", "by", "only",
        ]);
        let denies = |tokens: &[Token]| tokens.iter().any(|token| token.is(DENIES) || token.word.starts_with("un"));
        let is_plain = is_plain
            && (denies(self.tokens)
                || lead.is_some_and(|lead| lead.clause.tokens.len() <= 5 && denies(&lead.clause.tokens)));
        // A cell of a table means what its column's heading says.
        let is_plain = is_plain && self.clause.shape != Shape::Row;
        let code_only = self.says(&["code", "source"]);
        for (at, object, roles) in self.objects() {
            let Object::File(file) = object else { continue };
            // Leaving "the hints in `a.go`" alone says nothing of the rest of it.
            let is_part = at > 1 && self.tokens[at - 1].word == "in" && self.tokens[at - 2].word != "anything";
            let denial = || Assertion::Untouched { file: Some(file.path.clone()), code_only: false };
            self.claim_if(is_plain && !is_part && roles[Role::Changed] < 0.5, roles[Role::Untouched], denial);
        }
        self.claim_if(is_plain, self.tags[Tag::Nothing], || Assertion::Untouched { file: None, code_only });
    }
}
