//! Flattens a command line into steps, and keeps the shape that decides which of them ran.

use std::collections::HashMap;

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target,
};
use brush_parser::{ParserOptions, Token};

use super::{Step, programs, word};
use crate::path;

/// The parser recurses and backtracks on nesting, so lines past these limits are not given to it.
const MOST_BRACKETS: usize = 6;
const MOST_COMPOUNDS: usize = 60;
const MOST_EXPANSIONS: usize = 200;
const MOST_SHELLS: usize = 4;
const LONGEST_LINE: usize = 2 << 20;
const MOST_STEPS: usize = 2000;

/// How steps depend on each other. The numbers are places in the list of steps.
pub enum Node {
    Step(usize),
    /// `a | b`, and whether `pipefail` is set.
    Pipe(Vec<Node>, bool),
    /// `a; b`
    Sequence(Vec<Node>),
    /// `a && b`
    And(Vec<Node>),
    /// `a || b`
    Or(Box<Node>, Box<Node>),
    /// It ran, and its status was not passed on.
    Hidden(Box<Node>),
    /// It may not have run.
    Maybe(Box<Node>),
    /// `a &`
    Background(Box<Node>),
}

pub fn parse(line: &str, cwd: &str) -> (Vec<Step>, Node) {
    let mut walk = Walk { cwd: cwd.to_owned(), ..Walk::default() };
    let tree = walk.line(line);
    (walk.steps, tree)
}

/// The tokens of `line`, unless it is malformed or nests too deeply.
pub fn tokens(line: &str) -> Option<Vec<Token>> {
    if line.len() > LONGEST_LINE || line.matches("$(").count() + line.matches("${").count() > MOST_EXPANSIONS {
        return None;
    }
    let tokenise = |line: &str| brush_parser::uncached_tokenize_str(line, &brush_parser::TokenizerOptions::default());
    if !line.contains("<<") {
        return tokenise(line).ok();
    }
    // The tokeniser never returns if the input ends on the line of a here-document whose tag is empty. A backslash
    // may take away the first of these line breaks.
    let mut tokens = tokenise(&format!("{line}\n\n")).ok()?;
    while tokens.pop_if(|token| token.to_str() == "\n").is_some() {}
    Some(tokens)
}

fn program(line: &str) -> Option<ast::Program> {
    let tokens = tokens(line)?;
    let (mut depth, mut compounds) = (0usize, 0);
    for token in &tokens {
        match (token, token.to_str()) {
            (Token::Operator(..), "(") => depth += 1,
            (Token::Operator(..), ")") => depth = depth.saturating_sub(1),
            (_, "{" | "if" | "for" | "while" | "until" | "case" | "!" | "[[" | "coproc") => compounds += 1,
            _ => {}
        }
        if depth > MOST_BRACKETS || compounds > MOST_COMPOUNDS {
            return None;
        }
    }
    // The parser panics on a file descriptor that is too large for it.
    let is_too_large = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()) && word.parse::<i32>().is_err();
    if tokens.windows(2).any(|pair| is_too_large(pair[0].to_str()) && pair[1].to_str().starts_with(['<', '>'])) {
        return None;
    }
    brush_parser::parse_tokens(&tokens, &ParserOptions::default()).ok()
}

#[derive(Default)]
struct Walk {
    steps: Vec<Step>,
    cwd: String,
    variables: HashMap<String, String>,
    pipefail: bool,
    errexit: bool,
    shells: usize,
}

impl Walk {
    fn line(&mut self, line: &str) -> Node {
        self.shells += 1;
        let node = match Some(line)
            .filter(|_| self.shells <= MOST_SHELLS && self.steps.len() < MOST_STEPS)
            .and_then(program)
        {
            Some(program) => self.items(program.complete_commands.iter().flat_map(|list| &list.0)),
            None => {
                let words = line
                    .split_whitespace()
                    .take(10_000)
                    .map(|word| word.trim_matches(['"', '\'']).to_owned())
                    .collect();
                self.push(Step { words, unparsed: true, ..Step::default() })
            }
        };
        self.shells -= 1;
        node
    }

    fn push(&mut self, step: Step) -> Node {
        self.steps.push(Step { cwd: path::resolve(&self.cwd, &step.cwd), ..step });
        Node::Step(self.steps.len() - 1)
    }

    /// Walks a part of the line whose `cd` and `set` do not outlast it.
    fn apart(&mut self, walk: impl FnOnce(&mut Self) -> Node) -> Node {
        let outer = (self.cwd.clone(), self.pipefail, self.errexit);
        let node = walk(self);
        (self.cwd, self.pipefail, self.errexit) = outer;
        node
    }

    fn list(&mut self, list: &ast::CompoundList) -> Node {
        self.items(list.0.iter())
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = &'a ast::CompoundListItem>) -> Node {
        let (mut loose, mut strict) = (Vec::new(), Vec::new());
        for ast::CompoundListItem(list, separator) in items {
            let side = if self.errexit { &mut strict } else { &mut loose };
            let node = self.and_or(list);
            side.push(if matches!(separator, ast::SeparatorOperator::Async) {
                Node::Background(Box::new(node))
            } else {
                node
            });
        }
        loose.extend((!strict.is_empty()).then_some(Node::And(strict)));
        Node::Sequence(loose)
    }

    fn and_or(&mut self, list: &ast::AndOrList) -> Node {
        let mut chain = vec![self.pipeline(&list.first)];
        for (place, next) in list.additional.iter().enumerate() {
            match next {
                ast::AndOr::Or(pipeline) if place < MOST_COMPOUNDS => {
                    chain = vec![Node::Or(Box::new(Node::And(chain)), Box::new(self.pipeline(pipeline)))]
                }
                ast::AndOr::Or(pipeline) => chain.push(Node::Maybe(Box::new(self.pipeline(pipeline)))),
                ast::AndOr::And(pipeline) => chain.push(self.pipeline(pipeline)),
            }
        }
        Node::And(chain)
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Node {
        let mut nodes = Vec::new();
        for (place, command) in pipeline.seq.iter().enumerate() {
            let first = self.steps.len();
            nodes.push(self.command(command));
            self.steps[first..].iter_mut().for_each(|step| step.diverted |= place + 1 < pipeline.seq.len());
        }
        let node = Node::Pipe(nodes, self.pipefail);
        if pipeline.bang { Node::Hidden(Box::new(node)) } else { node }
    }

    fn command(&mut self, command: &ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                let mut carrier = Step::default();
                redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, &mut carrier));
                self.redirected(carrier, |walk| walk.compound(compound))
            }
            ast::Command::Function(function) => Node::Maybe(Box::new(self.compound(&function.body.0))),
            ast::Command::ExtendedTest(..) => self.push(Step { words: vec!["test".to_owned()], ..Step::default() }),
        }
    }

    /// Walks a group of commands that share the redirections of `carrier`.
    fn redirected(&mut self, carrier: Step, walk: impl FnOnce(&mut Self) -> Node) -> Node {
        let opened =
            (!carrier.outputs.is_empty()).then(|| self.push(Step { outputs: carrier.outputs, ..Step::default() }));
        let first = self.steps.len();
        let node = walk(self);
        self.steps[first..].iter_mut().for_each(|step| step.diverted |= carrier.diverted);
        Node::Sequence(opened.into_iter().chain([node]).collect())
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Node {
        let lists: Vec<&ast::CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list),
            CompoundCommand::Subshell(subshell) => return self.apart(|walk| walk.list(&subshell.list)),
            CompoundCommand::ForClause(each) => return self.each(each),
            CompoundCommand::IfClause(clause) => {
                let condition = Node::Hidden(Box::new(self.list(&clause.condition)));
                let elses =
                    clause.elses.iter().flatten().flat_map(|branch| branch.condition.iter().chain([&branch.body]));
                let branches = [&clause.then].into_iter().chain(elses).map(|list| self.list(list)).collect();
                return Node::Sequence(vec![condition, Node::Maybe(Box::new(Node::Sequence(branches)))]);
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            CompoundCommand::CaseClause(clause) => clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect(),
            CompoundCommand::ArithmeticForClause(clause) => vec![&clause.body.list],
            _ => Vec::new(),
        };
        Node::Maybe(Box::new(Node::Sequence(lists.into_iter().map(|list| self.list(list)).collect())))
    }

    /// A loop over a short list is walked once for each value.
    fn each(&mut self, each: &ast::ForClauseCommand) -> Node {
        let values: Vec<String> =
            each.values.iter().flatten().map(|value| word::expand(&value.value, &self.variables).text).collect();
        let mut rounds = Vec::new();
        if values.is_empty() || values.len() > 40 || self.steps.len() > MOST_STEPS {
            self.variables.remove(&each.variable_name);
            return Node::Maybe(Box::new(self.list(&each.body.list)));
        }
        for value in values {
            self.variables.insert(each.variable_name.clone(), value);
            rounds.push(self.list(&each.body.list));
        }
        Node::Hidden(Box::new(Node::Sequence(rounds)))
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Node {
        let mut step = Step::default();
        let mut nodes = Vec::new();
        let name = command.word_or_name.clone().map(Item::Word);
        let items = command
            .prefix
            .iter()
            .flat_map(|prefix| &prefix.0)
            .chain(&name)
            .chain(command.suffix.iter().flat_map(|suffix| &suffix.0));
        for item in items {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut step),
                Item::ProcessSubstitution(_, subshell) => nodes.push(self.captured(|walk| walk.list(&subshell.list))),
                Item::Word(raw) | Item::AssignmentWord(_, raw) => {
                    let word = word::expand(&raw.value, &self.variables);
                    nodes.extend(word.substitutions.iter().map(|inner| self.captured(|walk| walk.line(inner))));
                    let assigns = matches!(item, Item::AssignmentWord(..))
                        && step.words.first().is_none_or(|first| first == "export");
                    match word.text.split_once('=').filter(|_| assigns) {
                        Some((name, value)) => drop(self.variables.insert(name.to_owned(), value.to_owned())),
                        None if raw.value.contains(['"', '\'']) => step.words.push(word.text),
                        None => step.words.extend(word::alternatives(&word.text)),
                    }
                }
            }
        }
        programs::unwrap(&mut step);
        nodes.push(match programs::inner_line(&step) {
            Some(inner) => self.redirected(step, |walk| walk.apart(|walk| walk.line(&inner))),
            None => self.builtin(step),
        });
        Node::Sequence(nodes)
    }

    fn captured(&mut self, walk: impl FnOnce(&mut Self) -> Node) -> Node {
        Node::Hidden(Box::new(self.redirected(Step { diverted: true, ..Step::default() }, |outer| outer.apart(walk))))
    }

    /// Adds `step`, and applies it if it changes how the rest of the line runs.
    fn builtin(&mut self, mut step: Step) -> Node {
        match step.program() {
            "cd" | "pushd" | "Set-Location" => {
                self.cwd = path::resolve(&self.cwd, step.operands().last().unwrap_or(&"~"))
            }
            "set" => {
                self.pipefail |= step.words.iter().any(|word| word == "pipefail");
                self.errexit |= step.has_letter('e');
            }
            "git" | "make" | "go" => {
                step.cwd =
                    step.words.iter().take(3).skip_while(|word| *word != "-C").nth(1).cloned().unwrap_or_default()
            }
            _ => {}
        }
        self.push(step)
    }

    fn redirect(&self, redirect: &ast::IoRedirect, step: &mut Step) {
        let (target, append, stdout) = match redirect {
            ast::IoRedirect::HereDocument(_, document) => return step.input = Some(document.doc.value.clone()),
            ast::IoRedirect::HereString(_, text) => {
                return step.input = Some(word::expand(&text.value, &self.variables).text);
            }
            ast::IoRedirect::OutputAndError(target, append) => (target, *append, true),
            ast::IoRedirect::File(
                fd,
                kind @ (Kind::Write | Kind::Append | Kind::Clobber),
                Target::Filename(target),
            ) => (target, matches!(kind, Kind::Append), fd.is_none_or(|fd| fd == 1)),
            ast::IoRedirect::File(..) => return,
        };
        let target = word::expand(&target.value, &self.variables).text;
        step.diverted |= stdout;
        if !target.starts_with("/dev/") && !matches!(target.to_lowercase().as_str(), "$null" | "nul") {
            step.outputs.push((target, append));
        }
    }
}
