//! Puts shadowed rules in order. Text is only ever swapped between rules, so no other byte changes.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{blocks, shadowed};
use crate::permission::Config;
use crate::permission::config::Kind;
use crate::permission::grant::{Written, flatten, of_pattern, of_permission};
use crate::permission::syntax::{Entry, Source, Value, frontmatter, jsonc};

/// Each pass moves one rule, so this bounds the rules that one run can move in a file.
const PASSES: usize = 200;

pub struct Fix {
    pub path: PathBuf,
    pub name: String,
    pub before: String,
    pub after: String,
}

pub fn fixes(config: &Config) -> Vec<Fix> {
    let files = config.files.iter().filter(|file| file.source.in_project);
    let fixes = files.filter_map(|file| {
        let Source { path, name, text, .. } = &*file.source;
        Some(Fix { path: path.clone(), name: name.clone(), before: text.clone(), after: fixed(file.kind, text)? })
    });
    fixes.collect()
}

/// The best order that moving rules reaches, if it is better than the present one.
pub(super) fn fixed(kind: Kind, text: &str) -> Option<String> {
    let mut settings = parse(kind, text)?;
    let (rules, mut fewest) = survey(kind, &settings);
    let mut best = None;
    for _ in 0..if fewest > 0 { PASSES } else { 0 } {
        let Some(text) = blocks(kind, &settings).into_iter().find_map(|block| step(&block.value)) else { break };
        // An alias, or a layout not foreseen here, could turn a swap into some other change.
        let Some(next) = parse(kind, &text).filter(|next| survey(kind, next).0 == rules) else { break };
        settings = next;
        let shadowed = survey(kind, &settings).1;
        if shadowed < fewest {
            (fewest, best) = (shadowed, Some(text));
        }
    }
    best
}

fn parse(kind: Kind, text: &str) -> Option<Value> {
    let source = Source::new(PathBuf::new(), String::new(), text.to_owned(), true);
    if kind == Kind::Agent { frontmatter::parse(&source).0.ok() } else { jsonc::parse(&source).ok() }
}

/// The rules of each block regardless of order, and how many are shadowed.
fn survey(kind: Kind, settings: &Value) -> (Vec<String>, usize) {
    let blocks: Vec<Vec<Written>> = blocks(kind, settings).into_iter().map(|block| flatten(&block.value)).collect();
    let named = blocks.iter().enumerate().flat_map(|(place, rules)| {
        rules.iter().map(move |rule| format!("{place} {} {}", rule.grant.permission, rule.grant))
    });
    let mut rules: Vec<String> = named.collect();
    rules.sort_unstable();
    (rules, blocks.iter().map(|rules| shadowed::pairs(rules).count()).sum())
}

/// The file's text with one rule of `block` moved up, if one needs to be.
fn step(block: &Value) -> Option<String> {
    let rules = flatten(block);
    shadowed::pairs(&rules).find_map(|(beaten, winner)| {
        let holds = |entry: &Entry, rule: &Written| of_permission(entry).iter().any(|own| own.grant == rule.grant);
        let permission = block.entries().iter().find(|entry| holds(entry, winner))?;
        if holds(permission, beaten) {
            raise(permission.value.entries(), winner, |entry| of_pattern(&permission.key, entry).into_iter().collect())
        } else {
            raise(block.entries(), winner, of_permission)
        }
    })
}

/// Moves the entry that holds `winner` above the first one that it covers. That keeps the order of
/// the narrower rules, which may have exceptions among themselves.
fn raise(entries: &[Entry], winner: &Written, rules: impl Fn(&Entry) -> Vec<Written>) -> Option<String> {
    let has = |entry: &Entry, test: &dyn Fn(&Written) -> bool| rules(entry).iter().any(test);
    let from = entries.iter().position(|entry| has(entry, &|rule| rule.grant == winner.grant))?;
    let is_narrower = |rule: &Written| winner.grant.covers(&rule.grant) && !rule.grant.covers(&winner.grant);
    let to = entries[..from].iter().position(|entry| has(entry, &is_narrower))?;
    rotate(&entries[to..=from])
}

/// The file's text with the last of `entries` first. Each takes its comments with it.
fn rotate(entries: &[Entry]) -> Option<String> {
    let source = &entries.first()?.place.source;
    let with_comments: Option<Vec<Vec<Range<usize>>>> =
        entries.iter().map(|entry| pieces(source, &entry.place.span)).collect();
    let slots = with_comments.unwrap_or_else(|| entries.iter().map(|entry| vec![entry.place.span.clone()]).collect());
    let (mut text, mut done) = (String::new(), 0);
    for (slot, filling) in slots.iter().zip(slots.iter().cycle().skip(slots.len() - 1)) {
        for (range, filling) in slot.iter().zip(filling) {
            text += source.text.get(done..range.start)?;
            text += &source.text[filling.clone()];
            done = range.end;
        }
    }
    Some(text + &source.text[done..])
}

/// The comment lines above an entry, the entry, and the comment after it, if it has lines of its own.
fn pieces(source: &Arc<Source>, span: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let is_comment = |text: &str| crate::text::starts_with_any(text.trim_start(), &["#", "//"]);
    let (first, last) = (source.line_at(span.start).span, source.line_at(span.end).span);
    let before = source.text[first.start..span.start].trim_start();
    let span = &if before.starts_with("/*") && before.trim_end().ends_with("*/") {
        span.start - before.len()..span.end
    } else {
        span.clone()
    };
    let rest = source.text.get(span.end..last.end)?;
    let rest = rest.trim_start().strip_prefix(',').unwrap_or(rest);
    let is_block_comment = rest.trim().starts_with("/*") && rest.trim().find("*/") == rest.trim().len().checked_sub(2);
    if !source.text[first.start..span.start].trim().is_empty()
        || !(rest.trim().is_empty() || is_comment(rest) || is_block_comment)
    {
        return None;
    }
    let above: usize =
        source.text[..first.start].split_inclusive('\n').rev().take_while(|line| is_comment(line)).map(str::len).sum();
    Some(vec![first.start - above..first.start, span.clone(), last.end - rest.len()..last.end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn comments_move_with_their_rules_and_commas_stay() {
        let before = "{\"permission\": {\"bash\": {\r\n  // status\r\n  \"git *\": \"allow\", // safe\r\n\r\n  \
                      \"*\": \"deny\" /* rest */\r\n}}}";
        let after = "{\"permission\": {\"bash\": {\r\n  \"*\": \"deny\", /* rest */\r\n\r\n  \
                     // status\r\n  \"git *\": \"allow\" // safe\r\n}}}";
        assert_eq!(fixed(Kind::Config, before).as_deref(), Some(after));
    }

    #[test]
    fn an_exception_to_an_allowance_still_follows_it() {
        let block = |rules: &str| format!("---\npermission:\n  bash: {{{rules}}}\n---\n");
        let expected = block("'*': deny, git *: allow, git push *: deny");
        for order in ["git *: allow, git push *: deny, '*': deny", "git push *: deny, git *: allow, '*': deny"] {
            assert_eq!(fixed(Kind::Agent, &block(order)), Some(expected.clone()), "{order}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_fix_leaves_nothing_shadowed_and_keeps_every_line(
            patterns in Just(vec!["*", "git *", "git push *", "git push -f *", "* -f *", "ls"]).prop_shuffle(),
            actions in prop::collection::vec(prop::sample::select(vec!["allow", "ask", "deny"]), 8),
        ) {
            let rule = |(pattern, action)| format!("    # é {pattern}\n    \"{pattern}\": {action} # why\n");
            let rules: String = patterns.iter().zip(&actions).map(rule).collect();
            let (read, rest) = (actions[6], actions[7]);
            let before = format!("---\npermission:\n  read: {read}\n  bash:\n{rules}  \"*\": {rest}\n---\nBody\n");
            let after = fixed(Kind::Agent, &before).unwrap_or(before.clone());
            let lines = |text: &str| {
                let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
                lines.sort();
                lines
            };
            prop_assert_eq!(survey(Kind::Agent, &parse(Kind::Agent, &after).unwrap()).1, 0);
            prop_assert_eq!(lines(&after), lines(&before));
        }
    }
}
