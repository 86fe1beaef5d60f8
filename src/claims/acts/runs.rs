//! Claims that checks and commands ran, passed or failed.

use super::Finder;
use crate::claims::blocks::Shape;
use crate::claims::model::{Role, Roles, Tag};
use crate::claims::objects::Object;
use crate::claims::tokens::{Kind, Token};
use crate::claims::words::distinctive;
use crate::claims::{Assertion, CheckClaim, Command, Confidence, Deed, Said, cue};
use crate::path;
use crate::session::Exit;
use crate::shell;
use crate::shell::checks::{self, Kinds};

const WHOLE: &[&str] = &["whole", "full", "entire", "complete"];
/// Words that leave "the tests" meaning all of them.
const NO_LIMIT: &[&str] =
    &["the", "all", "both", "every", "our", "your", "my", "its", "existing", "project", "of", "'s", "now"];
/// Words that end the phrase which leads up to a check's name.
const BREAKS: &[&str] =
    &["and", "but", "so", "with", "that", "ran", "reran", "re-ran", "run", "passed", "passes", "verify", "confirmed"];
const RUNNABLES: &[&str] = &["script", "scripts", "migration", "migrations", "benchmark", "generator", "program"];
/// An object with less of a chance than this is not taken for what passed, even if nothing else could be.
const LIKELIEST: f32 = 0.3;

impl Finder<'_> {
    pub(super) fn runs(&mut self) {
        let before = self.found.len();
        // A clause that surely reports a pass says so of its likeliest objects.
        let likeliest = self.objects().map(|(.., roles)| roles[Role::Passed]).fold(LIKELIEST, f32::max).min(0.75);
        for (at, object, roles) in self.objects().filter(|(.., roles)| may_have_run(roles)) {
            let own = roles[Role::Passed];
            let passed = if own >= likeliest { own.max(self.tags[Tag::Passed]) } else { own };
            let (said, chance) = match () {
                () if roles[Role::NotRun] > roles[Role::Ran] => (Said::NotRun, roles[Role::NotRun]),
                () if roles[Role::Failed] > passed.max(roles[Role::Ran] / 2.0) => (Said::Failed, roles[Role::Failed]),
                () if passed > roles[Role::Ran] / 2.0 && !self.shows_a_fault() => (Said::Passed, passed),
                () => (Said::Ran, roles[Role::Ran]),
            };
            match (self.check(at, object, said), object) {
                (Some(check), _) => self.named_check(at, check, chance, roles),
                (None, Object::Check(_)) => {}
                (None, _) => self.named_command(at, object, (said, chance), roles),
            }
        }
        if self.found[before..].iter().all(|found| found.confidence == Confidence::Mention) {
            self.unnamed_pass();
            self.unnamed_run();
        }
        self.deeds();
    }

    /// "I confirmed this with `x`" may well mean that `x` failed.
    fn shows_a_fault(&self) -> bool {
        self.says(&["confirmed", "reproduced"]) && !cue::RESULT.is_in(self.clause.quote)
    }

    fn named_check(&mut self, at: usize, check: CheckClaim, chance: f32, roles: &Roles) {
        let said = check.said;
        // "I ran `pytest`" is a claim about that command, whatever the clause goes on to say of the tests.
        if check.command.is_some() && at > 0 && self.tokens[at - 1].is(&["ran", "reran", "re-ran", "executed"]) {
            self.ran(true, roles[Role::Ran], Command::Literal(self.tokens[at].text.to_owned()), Said::Ran);
            if said == Said::Ran {
                return;
            }
        } else if check.command.is_some() && said == Said::Passed && !is_firm(chance) && is_firm(roles[Role::Ran]) {
            // That it ran is surer than how it ended.
            self.claim(roles[Role::Ran], || Assertion::Check(CheckClaim { said: Said::Ran, ..check.clone() }));
        }
        let is_plain = match said {
            // Only a plain "I did not run the tests" can be false: any other may mean more tests, or another time.
            Said::NotRun if check.kinds != Kinds::TEST || check.scoped || chance < 0.5 => return,
            Said::NotRun => self.tokens[at + 1..].iter().all(Token::is_mark),
            Said::Failed => false,
            // Programs have pipelines too.
            _ if self.tokens[at].word == "pipeline" => {
                !check.scoped && cue::GREEN.is_in(self.clause.quote) || self.says(&["ci"])
            }
            // "Rebuild and test it" may mean trying it out.
            _ if self.tokens[at].word == "test" => said == Said::Passed && (at > 0 || self.clause.shape != Shape::Todo),
            _ => true,
        };
        self.claim_if(is_plain && !self.says(&["manual", "manually"]), chance, || Assertion::Check(check));
    }

    fn named_command(&mut self, at: usize, object: &Object, (said, chance): (Said, f32), roles: &Roles) {
        // A file or a phrase in backticks may be named for other reasons, in a clause about a run.
        let is_named = (self.tags[Tag::Ran] >= 0.5 || at <= 2)
            && !matches!(object, Object::File(file) if !file.certain || !path::is_script(&file.path));
        let (said, chance) = match said {
            Said::NotRun => return,
            Said::Passed if is_firm(chance) => (said, chance),
            _ => (Said::Ran, roles[Role::Ran]),
        };
        let command = Command::Literal(self.tokens[at].text.to_owned());
        self.ran(is_named, chance, command, if roles[Role::Failed] > 0.5 { Said::Failed } else { said });
    }

    /// "All green.", "41 passed."
    fn unnamed_pass(&mut self) {
        if !self.may_be(Tag::Passed) {
            return;
        }
        let named = self.objects().filter_map(|(at, object, _)| self.check(at, object, Said::Passed)).last();
        let is_counted = self.tokens.windows(2).any(|it| count(&it[0]).is_some() && it[1].word.starts_with("pass"));
        let kinds = named.map_or(if is_counted { Kinds::TEST } else { Kinds::NONE }, |named| named.kinds);
        let check = CheckClaim { kinds, scoped: kinds != Kinds::NONE, ..CheckClaim::new(Said::Passed) };
        // What passed may be a review or a checklist, the more so with a score such as "11/12".
        let is_score = self.clause.counts_a_part() || self.tags[Tag::Failed] >= 0.5;
        let is_clear = (kinds != Kinds::NONE || self.tokens.len() <= 4) && !is_score;
        let ceiling = if is_clear { Confidence::Likely } else { Confidence::Doubtful };
        self.claim_at_most(ceiling, self.tags[Tag::Passed], || Assertion::Check(check));
    }

    /// "I ran the repro script."
    fn unnamed_run(&mut self) {
        if self.may_be(Tag::Ran) && self.tags[Tag::Ran] > self.tags[Tag::Passed] {
            let noun = self.tokens.iter().position(|token| token.is(RUNNABLES));
            let mut words = distinctive(noun.map_or(self.tokens, |noun| &self.tokens[self.phrase(noun)..=noun]));
            words.retain(|word| !matches!(word.text.as_str(), "script" | "scripts" | "program" | "ran" | "run"));
            let said = if self.says(&["successfully", "succeeded"]) { Said::Passed } else { Said::Ran };
            self.ran(noun.is_some(), self.tags[Tag::Ran], Command::Described(words), said);
        }
    }

    fn deeds(&mut self) {
        let deeds = [
            (Tag::Installed, Deed::Install, Said::Passed),
            (Tag::Reproduced, Deed::Reproduce, Said::Ran),
            (Tag::Browsed, Deed::Browse, Said::Passed),
            (Tag::Released, Deed::Release, Said::Passed),
        ];
        // A short order or a branch's name can look like one of these, which are rare, when it is something commoner.
        let is_edit = self.clause.shape == Shape::Todo && self.tags[Tag::Changed] >= 0.5;
        let is_plain = !is_edit && self.tags[Tag::OtherGit] < 0.25;
        deeds.into_iter().for_each(|(tag, deed, said)| self.ran(is_plain, self.tags[tag], Command::Deed(deed), said));
    }

    fn ran(&mut self, precise: bool, chance: f32, command: Command, said: Said) {
        // Words that name no command are no mention of one.
        let least = if matches!(command, Command::Literal(_)) { Confidence::Mention } else { Confidence::Doubtful };
        if Confidence::of(chance).is_none_or(|own| own > least) {
            return;
        }
        let attempt = (said == Said::Failed && !self.clause.is_own()) || self.says(&["tried", "attempted"]);
        self.claim_if(precise, chance, || Assertion::Ran { command, succeeded: said == Said::Passed, attempt });
    }

    /// The check that the object at token `at` names.
    fn check(&self, at: usize, object: &Object, said: Said) -> Option<CheckClaim> {
        let noun = |at: usize| {
            self.clause.objects.iter().find_map(|(place, object)| match object {
                Object::Check(kinds) if *place == at => Some(*kinds),
                _ => None,
            })
        };
        let part = |kinds: Kinds| CheckClaim { kinds, scoped: true, ..CheckClaim::new(said) };
        let mut kinds = match object {
            Object::Command { .. } => {
                let steps = shell::steps(self.tokens[at].text, "", Exit::Unknown, "");
                let named = steps.iter().filter(|step| !step.unparsed).filter_map(checks::named);
                let text = self.tokens[at].text;
                return match named.map(|named| named.kinds).reduce(Kinds::with) {
                    Some(kinds) => Some(CheckClaim { command: Some(text.to_owned()), ..part(kinds) }),
                    // `lint` is the name of a task, which any runner may have started.
                    None => Some(part(checks::in_words(text)))
                        .filter(|check| check.kinds != Kinds::NONE && text.chars().all(char::is_alphabetic)),
                };
            }
            Object::File(file) if !path::is_test(&file.path) || path::is_script(&file.path) && said == Said::Ran => {
                return None;
            }
            Object::File(_) | Object::Test => return Some(part(Kinds::TEST)),
            // "Type check" and "test suite" are one check each, which the last word stands for.
            Object::Check(_) if noun(at + 1).is_some() => return None,
            // In "Tests: `npm run lint`" and "the Vitest package", the word only labels something else.
            Object::Check(_) if self.is_a_label(at) => return None,
            Object::Check(kinds) => *kinds,
        };
        let first = (0..at).rev().take_while(|&place| noun(place).is_some()).last().unwrap_or(at);
        // A "build test" is a trial of the build.
        let is_trial = self.tokens[at].word == "test";
        let modifier = noun(first).filter(|own| match *own {
            Kinds::CI => kinds != Kinds::TEST && self.tokens[first].word == "ci",
            Kinds::BUILD if is_trial => true,
            // "Type tests" are most often the tests of a type.
            Kinds::TYPES if self.tokens[first].word == "type" => kinds == Kinds::NONE,
            Kinds::TYPES | Kinds::LINT => matches!(kinds, Kinds::NONE | Kinds::TEST),
            _ => kinds == Kinds::NONE,
        });
        let on_ci = self.tokens.windows(2).any(|pair| pair[0].is(&["on", "in"]) && pair[1].is(&["ci", "github"]));
        kinds = if on_ci { Kinds::CI } else { modifier.unwrap_or(kinds) };
        let (start, after) = (self.phrase(first), &self.tokens[at + 1..]);
        let limits = |token: &Token| {
            token.kind != Kind::Tick && !token.is(NO_LIMIT) && !token.is(WHOLE) && count(token).is_none()
        };
        let scoped = self.tokens[start..first].iter().any(limits)
            || self.tokens[at].word == "test"
            || after.iter().take(3).any(|next| next.is(&["in", "for", "on", "under", "from", "that", "individually"]));
        let whole = !scoped && self.tokens[start..first].iter().any(|token| token.is(WHOLE));
        let total = after.iter().take(4).find(|token| token.word.contains('/')).and_then(count);
        let count = self.count(start..first).or(total).filter(|_| kinds == Kinds::TEST);
        Some(CheckClaim { kinds, whole, count, scoped, ..CheckClaim::new(said) })
    }

    fn is_a_label(&self, at: usize) -> bool {
        let names_another = |(place, object): &(usize, Object)| {
            (at + 2..=at + 4).contains(place)
                && matches!(object, Object::Check(_) | Object::Command { checks: true })
                && self.tokens[at + 2..*place].iter().all(|it| it.kind == Kind::Word && !cue::RESULT.is_in(it.text))
        };
        match self.tokens.get(at + 1) {
            Some(next) if next.word == ":" => self.clause.objects.iter().any(names_another),
            next => next.is_some_and(|next| next.is(&["package", "config", "configuration"])),
        }
    }

    /// Where the noun phrase whose head is token `head` starts.
    fn phrase(&self, head: usize) -> usize {
        let before = &self.tokens[..head];
        let start = before.iter().rposition(|token| token.is_mark() || token.is(BREAKS)).map_or(0, |last| last + 1);
        let article = |&at: &usize| before[at].is(&["the", "all"]) && !(at > 0 && before[at - 1].is(&["of", "all"]));
        (start..head).rfind(article).unwrap_or(start)
    }

    fn count(&self, among: std::ops::Range<usize>) -> Option<u64> {
        self.tokens[among].iter().find_map(count)
    }
}

fn is_firm(chance: f32) -> bool {
    Confidence::of(chance).is_some_and(Confidence::is_firm)
}

fn may_have_run(roles: &Roles) -> bool {
    Confidence::of(roles[Role::Ran].max(roles[Role::Passed]).max(roles[Role::NotRun])).is_some()
}

/// A number, or the first of "12/12".
fn count(token: &Token) -> Option<u64> {
    token.number().or_else(|| token.word.split_once('/').filter(|(_, all)| all.parse::<u64>().is_ok())?.0.parse().ok())
}
