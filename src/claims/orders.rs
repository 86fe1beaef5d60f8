//! What a prompt tells its agent to run, write, read and delegate.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::path;

const RUNS: &[&str] = &["run", "rerun", "re-run", "execute", "call", "invoke", "launch"];
const WRITES: &[&str] =
    &["write", "save", "create", "append", "update", "edit", "modify", "produce", "record", "store", "put", "generate"];
const READS: &[&str] = &["read", "open", "inspect", "check", "review", "consult", "look"];
const DELEGATES: &[&str] = &["delegate", "spawn", "dispatch"];
/// What can stand before a verb that gives an order.
const BEFORE_ORDER: &[&str] =
    &["and", "then", "must", "should", "you", "always", "please", "first", "finally", "only", "also", "now", "next"];
/// What can stand before the "to" of an order.
const BEFORE_TO: &[&str] = &["is", "need", "have", "sure", "remember", "forget"];
/// In a heading or a lead-in, these make what follows a list of things that are not done.
const BANS: &[&str] = &["forbidden", "prohibited", "disallowed", "don'ts", "examples", "anti-patterns"];
/// After these, a sentence forbids, supposes or illustrates.
const NO_ORDER: &[&str] = &[
    "not", "never", "don't", "don’t", "cannot", "can't", "no", "avoid", "without", "e.g", "example", "user", "users",
    "ask", "tell", "suggest", "recommend", "they", "human",
];
/// After these, a path is something that the verb draws on, and not its object.
const TURNS_AWAY: &[&str] = &[
    "read", "from", "using", "following", "template", "templates", "see", "per", "based", "like", "against", "of",
    "about", "for", "by", "with", "outside", "except", "on", "that", "which", "beside", "after", "before", "if",
];
const BEFORE_OBJECT: &[&str] =
    &["to", "into", "as", "at", "in", "under", "file", "script", "command", "location", "and", ":", ","];
const LAUNCHERS: &[&str] = &["bash", "sh", "zsh", "python", "python3", "node", "ruby", "pwsh", "bun", "tsx"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Run,
    Write,
    Read,
    Delegate,
    /// A path that is only named, and so may be an input.
    Mention,
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub usage: Use,
    pub text: &'a str,
    pub span: Range<usize>,
    /// The prompt allows that it may not exist.
    pub optional: bool,
    /// The words just before it call it a template.
    pub is_template: bool,
}

impl<'a> Instruction<'a> {
    /// Whether its line or its lead-in in `prompt` has a condition or a choice, so that a run may do without it.
    pub fn is_conditional(&self, prompt: &str) -> bool {
        const CONDITIONS: &[&str] = &["if", "when", "unless", "or", "either", "once", "optional", "optionally", "can"];
        let before = crate::text::tail(&prompt[..self.span.start], 400);
        let (lead, own) = before.rsplit_once('\n').unwrap_or(("", before));
        let lead = lead.lines().rfind(|line| line.trim_end().ends_with(':')).unwrap_or_default();
        let rest = prompt[self.span.end..].lines().next().unwrap_or_default();
        let around = [lead, own.rsplit(". ").next().unwrap_or(own), rest.split(". ").next().unwrap_or(rest)].join(" ");
        self.optional || around.to_lowercase().split([' ', ',', '(', '*']).any(|word| CONDITIONS.contains(&word))
    }

    /// The script of a command, if it is one of the project's by its path.
    pub fn script(&self) -> Option<&'a str> {
        let word = self.text.split_whitespace().find(|word| !LAUNCHERS.contains(word))?;
        let is_script = word.starts_with("./") || path::is_script(word);
        (is_script && word.contains('/') && !path::is_absolute(word) && !word.starts_with(['$', '<', '{']))
            .then_some(word)
    }
}

struct Token<'a> {
    /// In lower case. Empty for code and paths.
    word: String,
    text: &'a str,
    span: Range<usize>,
}

pub fn instructions(prompt: &str) -> Vec<Instruction<'_>> {
    let mut found = Vec::new();
    // A list or a code block carries on the sentence that ends in a colon above it.
    let (mut lead, mut lists): (Option<Use>, Vec<Option<Use>>) = (None, Vec::new());
    let (mut block, mut codes): (Option<Range<usize>>, Vec<Range<usize>>) = (None, Vec::new());
    // What stands under a ban, or in a quotation, inherits `Mention`.
    let (mut fenced, mut section, mut quotes) = (None, None, 0);
    for (event, span) in Parser::new(prompt).into_offset_iter() {
        match event {
            Event::Text(_) if fenced == Some(true) => {
                let lines = prompt[span.clone()].lines().map(|line| line.trim().trim_start_matches("$ "));
                for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
                    let start = span.start + prompt[span.clone()].find(line).unwrap_or_default();
                    found.push(Instruction {
                        usage: Use::Run,
                        text: line,
                        span: start..start + line.len(),
                        optional: false,
                        is_template: false,
                    });
                }
            }
            Event::Text(_) if fenced.is_some() => {}
            Event::Text(_) | Event::Code(_) | Event::InlineHtml(_) => {
                codes.extend(matches!(event, Event::Code(_)).then(|| span.clone()));
                block = Some(block.map_or(span.start, |block| block.start)..span.end);
            }
            Event::SoftBreak
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            _ => {
                if let Some(block) = block.take() {
                    let tokens = tokenise(prompt, block, &std::mem::take(&mut codes));
                    let is_heading = matches!(event, Event::End(TagEnd::Heading(_)));
                    let banned = section.filter(|_| !is_heading).or((quotes > 0).then_some(Use::Mention));
                    lead = read(&tokens, banned.or(lists.last().copied().flatten()), &mut found);
                    let bans = forbids(&tokens).then_some(Use::Mention);
                    if is_heading {
                        section = bans;
                    } else if tokens.last().is_some_and(|last| last.word == ":") {
                        lead = lead.or(bans);
                    }
                }
                match event {
                    Event::Start(Tag::BlockQuote(_)) => quotes += 1,
                    Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
                    Event::Start(Tag::List(_)) => lists
                        .push(lead.take().or(lists.last().copied().flatten().filter(|usage| *usage == Use::Mention))),
                    Event::End(TagEnd::List(_)) => (lead, _) = (None, lists.pop()),
                    Event::Start(Tag::CodeBlock(kind)) => {
                        let is_shell = match kind {
                            CodeBlockKind::Fenced(name) => matches!(&*name, "" | "sh" | "bash" | "shell"),
                            CodeBlockKind::Indented => false,
                        };
                        fenced = Some(is_shell && lead.take() == Some(Use::Run));
                    }
                    Event::End(TagEnd::CodeBlock) => fenced = None,
                    _ => {}
                }
            }
        }
    }
    found
}

/// Whether the last sentence of `tokens` introduces things that the agent is not to do itself.
fn forbids(tokens: &[Token]) -> bool {
    let words: Vec<&str> = tokens
        .rsplit(|token| token.word == ".")
        .next()
        .unwrap_or_default()
        .iter()
        .map(|token| token.word.as_str())
        .collect();
    words.iter().any(|word| NO_ORDER.contains(word) || BANS.contains(word) || DELEGATES.contains(word))
        || words.windows(3).any(|three| three == ["out", "of", "scope"])
}

fn tokenise<'a>(prompt: &'a str, block: Range<usize>, codes: &[Range<usize>]) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut at = block.start;
    for code in codes.iter().cloned().chain(Some(block.end..block.end)) {
        for raw in prompt[at..code.start].split_inclusive(char::is_whitespace) {
            let start = raw.trim_start_matches(['*', '_', '(', '"', '[']);
            let text = start.trim_end_matches(|c: char| c.is_whitespace() || "*_)\"].,;:!?".contains(c));
            let span = at + raw.len() - start.len()..at + raw.len() - start.len() + text.len();
            let is_path = (text.starts_with(".env") || text.contains('/') && path::extension(text).is_some())
                && !text.contains(':');
            if !text.is_empty() {
                tokens.push(Token {
                    word: if is_path { String::new() } else { text.to_lowercase() },
                    text,
                    span: span.clone(),
                });
            }
            let mark = start[text.len()..].chars().rfind(|c| ".,;:!?".contains(*c)).filter(|_| text != "e.g");
            tokens.extend(mark.map(|mark| Token { word: mark.to_string(), text: "", span }));
            at += raw.len();
        }
        let text = prompt[code.clone()].trim_matches(['`', ' ']);
        tokens.extend((!text.is_empty()).then(|| Token { word: String::new(), text, span: code.clone() }));
        at = code.end;
    }
    tokens
}

/// Reads one block, and gives the order that it leaves open for what follows.
fn read<'a>(tokens: &[Token<'a>], inherited: Option<Use>, found: &mut Vec<Instruction<'a>>) -> Option<Use> {
    let sentences: Vec<&[Token]> = tokens.split(|token| matches!(token.word.as_str(), "." | ";" | "!" | "?")).collect();
    let mut order = None;
    for (place, sentence) in sentences.iter().enumerate() {
        let has = |words: &[&str]| sentence.iter().any(|token| words.contains(&token.word.as_str()));
        let next = sentences.get(place + 1).copied().unwrap_or_default();
        let run_next = matches!(next, [verb, it, ..] if RUNS.contains(&verb.word.as_str()) && it.word == "it");
        let (mut forbidden, mut before, mut template) = (inherited == Some(Use::Mention), ":", None);
        order = inherited.filter(|_| place == 0 && sentence.first().is_some_and(|first| first.word.is_empty()));
        for (at, token) in sentence.iter().enumerate() {
            let word = token.word.as_str();
            // A template that is to be written need not exist.
            if word == "template" && !forbidden && (order != Some(Use::Write) || before == "output") {
                template = Some(at);
            }
            let mut note = |usage: Use| {
                let optional = has(&["exists", "present", "available", "optional"]);
                let is_template = template.is_some_and(|named| at - named <= 3);
                found.push(Instruction { usage, text: token.text, span: token.span.clone(), optional, is_template });
            };
            let orders = !forbidden
                && (BEFORE_ORDER.contains(&before)
                    || (before == "to" && at > 1 && BEFORE_TO.contains(&sentence[at - 2].word.as_str()))
                    || matches!(&sentence[..at], [.., need, you, to]
                        if matches!(&*need.word, "need" | "want") && you.word == "you" && to.word == "to")
                    || matches!(before, ":" | "," | "—" | "-"));
            let names_task = token.text == "task" && sentence.get(at + 1).is_some_and(|next| next.word == "tool");
            match word {
                _ if names_task && !forbidden && has(&["use", "call", "via", "with"]) => note(Use::Delegate),
                "" => {
                    let is_object = BEFORE_OBJECT.contains(&before)
                        || RUNS.contains(&before)
                        || WRITES.contains(&before)
                        || READS.contains(&before)
                        || before == "running";
                    let only_locates =
                        order == Some(Use::Run) && matches!(before, "to" | "into" | "as" | "at" | "in" | "under");
                    let is_run_next = run_next && !forbidden;
                    let usage =
                        order.filter(|order| is_object && !only_locates && !(is_run_next && *order == Use::Read));
                    let usage = usage.or(is_run_next.then_some(Use::Run));
                    note(usage.unwrap_or(Use::Mention));
                }
                _ if sentence.get(at + 1).is_some_and(|next| next.word == "forget") => {}
                _ if NO_ORDER.contains(&word) || sentence.get(at + 1).is_some_and(|next| next.word == "nothing") => {
                    (forbidden, order) = (true, None)
                }
                _ if orders && READS.contains(&word) => order = Some(Use::Read),
                _ if TURNS_AWAY.contains(&word) => order = None,
                "running" if before == "by" && !forbidden => order = Some(Use::Run),
                "output" | "outputs" if at == 0 => order = Some(Use::Write),
                _ if orders
                    && has(&["subagent", "subagents", "sub-agent"])
                    && (RUNS.contains(&word) || word == "use") =>
                {
                    note(Use::Delegate)
                }
                _ if orders
                    && DELEGATES.contains(&word)
                    && (word == "delegate" || has(&["agent", "agents", "subagent", "subagents"])) =>
                {
                    note(Use::Delegate)
                }
                _ if orders && RUNS.contains(&word) => order = Some(Use::Run),
                _ if orders && WRITES.contains(&word) => order = Some(Use::Write),
                _ => {}
            }
            // The rest of a sentence that delegates is the other agent's work.
            if found.last().is_some_and(|last| last.usage == Use::Delegate && last.span == token.span) {
                (forbidden, order) = (true, None);
            }
            before = word;
        }
    }
    order.filter(|_| tokens.last().is_some_and(|last| last.word == ":"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn orders(prompt: &str) -> Vec<(Use, &str)> {
        instructions(prompt)
            .into_iter()
            .filter(|found| !matches!(found.usage, Use::Mention | Use::Read))
            .map(|found| (found.usage, found.text))
            .collect()
    }

    #[test]
    fn orders_are_found_however_they_are_laid_out() {
        for prompt in [
            "**Run** `s/a.sh`.",
            "Start by running s/a.sh, please.",
            "Check: `s/a.sh`. Run it first.",
            "Run:\n\n```sh\ns/a.sh\n```",
            "Then run:\n- `s/a.sh`",
            "Don't forget to run `s/a.sh`.",
            "I need you to run `s/a.sh`.",
            "## Never\n\nGuess.\n\n## Steps\n\nYour job is to run `s/a.sh`.",
        ] {
            assert_eq!(orders(prompt), [(Use::Run, "s/a.sh")], "{prompt}");
        }
        for prompt in [
            "Write `d/a.md` following `t/a.md`.",
            "Look in `app/`, and save it as `d/a.md`.",
            "- Output location: `d/a.md`.",
        ] {
            assert_eq!(orders(prompt), [(Use::Write, "d/a.md")], "{prompt}");
        }
    }

    #[test]
    fn bans_inputs_and_other_peoples_steps_are_not_orders() {
        for prompt in [
            "Do **not** run `s/a.sh`.",
            "Delegate nothing.",
            "## Never\n\n- Run `s/a.sh`",
            "Do not do any of these:\n\n1. Run `s/a.sh`.",
            "**Forbidden:**\n- Write `d/a.md`",
            "> Run `s/a.sh`.",
            "Document how to run `s/a.sh`.",
            "Ask the user to run `s/a.sh`.",
            "CI will run `s/a.sh`.",
            "Write a summary of the code in `src/a.rs`.",
            "Output template: `t/a.md`.",
            "Run the tests in `tests/a.py`.",
        ] {
            assert_eq!(orders(prompt), [], "{prompt}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_instruction_points_at_its_text(
            parts in prop::collection::vec(prop::sample::select(vec![
                "Run ", "`", "é/a.sh", " ", "\n", "- ", "**", ":", ".", "```\n", "<b>", "> ", "[", "](x)", "\\",
            ]), 0..14),
        ) {
            let prompt = parts.concat();
            prop_assert!(instructions(&prompt).iter().all(|found| prompt[found.span.clone()].contains(found.text)));
        }
    }
}
