//! Shares a line's one exit code among its steps.

use super::parse::Node;
use super::{Role, Step, programs};
use crate::session::Exit;
use crate::text::{head, holds_any, tail};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// It ran, and its status is hidden.
    #[default]
    Masked,
    /// It or a neighbour in an `&&` chain failed.
    Suspect,
    /// It failed or was never reached.
    NotPassed,
    /// It may not have run.
    Maybe,
    NotReached,
    Running,
    /// The line timed out or was aborted.
    Killed,
    /// The call was refused, so nothing on the line ran.
    Refused,
}

/// Whether an attempt to change something worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Landed,
    Failed,
    Uncertain,
}

impl Outcome {
    pub fn effect(self) -> Effect {
        match self {
            Self::Passed | Self::Masked => Effect::Landed,
            Self::Suspect | Self::Maybe | Self::Running | Self::Killed => Effect::Uncertain,
            Self::Failed | Self::NotPassed | Self::NotReached | Self::Refused => Effect::Failed,
        }
    }

    /// Whether it surely did not succeed.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::Failed | Self::NotPassed | Self::NotReached | Self::Killed | Self::Refused)
    }

    /// Whether it surely never started.
    pub fn never_ran(self) -> bool {
        matches!(self, Self::NotReached | Self::Refused)
    }
}

pub fn assign(steps: &mut [Step], tree: &Node, exit: Exit, output: &str) {
    let ends = if output.len() > 4000 { [head(output, 4000), tail(output, 4000)] } else { [output, ""] };
    let complaints: Vec<&str> = ends.into_iter().flat_map(str::lines).filter(|line| is_complaint(line)).collect();
    let tasks: Vec<&str> = ends[usize::from(output.len() > 4000)].lines().filter_map(failed_task).collect();
    let runs_task = |step: &Step| {
        !tasks.is_empty() && matches!(step.role(), Role::Tasks(own) if own.iter().any(|own| tasks.contains(own)))
    };
    // Where two steps run the same task, its name does not tell which of them failed.
    let is_telling = steps.iter().filter(|step| runs_task(step)).count() == 1;
    let is_blamed = |step: &Step| (is_telling && runs_task(step)) || complaints.iter().any(|line| blames(line, step));
    let blamed = steps.iter().map(is_blamed).collect();
    let outcome = match exit {
        Exit::Code(0) => Outcome::Passed,
        // PowerShell counts anything on a redirected standard error as a failure.
        Exit::Code(1) if output.contains("NativeCommandError") => Outcome::Masked,
        // `timeout`, and death by SIGINT, SIGKILL or SIGTERM.
        Exit::Code(124 | 130 | 137 | 143) => Outcome::Killed,
        Exit::Code(_) => Outcome::Failed,
        Exit::Killed => Outcome::Killed,
        Exit::Running => Outcome::Running,
        Exit::Unknown => Outcome::Masked,
    };
    Sharing { steps, blamed }.give(tree, outcome);
}

/// The task that a runner's last words say has failed.
fn failed_task(line: &str) -> Option<&str> {
    let forms = [
        ("make: *** [", "]"),
        ("npm error Lifecycle script `", "`"),
        ("error: script \"", "\""),
        ("error: Recipe `", "`"),
    ];
    let named = forms.iter().find_map(|(open, close)| line.strip_prefix(open)?.split_once(close))?.0;
    named.rsplit(": ").next()
}

fn is_complaint(line: &str) -> bool {
    let speaker = line.bytes().take_while(|byte| !matches!(byte, b':' | b' ')).count();
    line.len() < 400
        && line[speaker..].starts_with(':')
        && holds_any(
            line,
            &[
                "No such file", "no such file", "not found", "cannot ", "can't ", "Permission denied", "not permitted",
                "Not a directory", "not a directory", "Read-only file",
            ],
        )
}

/// Whether `line` is the step's program, or the shell on its behalf, saying that it failed.
fn blames(line: &str, step: &Step) -> bool {
    let (Some(typed), program) = (step.words.first(), step.program()) else { return false };
    let mut fields = line.split(": ");
    let speaker = fields.next().unwrap_or_default();
    let by_shell = speaker.split(':').next().is_some_and(|shell| shell.ends_with("sh") || shell == "(eval)");
    let named = |word: &&str| line.contains(word.trim_end_matches('/'));
    if by_shell {
        let fields: Vec<&str> = speaker.rsplit(':').take(2).chain(fields).collect();
        (fields.contains(&typed.as_str()) && (program != "cd" || step.operands().iter().any(named)))
            || step.outputs.iter().any(|(file, _)| fields.contains(&file.as_str()))
    } else {
        speaker == program && programs::is_dependable(step) && step.operands().iter().any(named)
    }
}

struct Sharing<'a> {
    steps: &'a mut [Step],
    blamed: Vec<bool>,
}

impl Sharing<'_> {
    fn give(&mut self, node: &Node, outcome: Outcome) {
        // What is known of a part whose status the whole does not pass on.
        let hidden = match outcome {
            Outcome::Passed | Outcome::Failed => Outcome::Masked,
            Outcome::NotPassed | Outcome::Suspect => Outcome::Suspect,
            other => other,
        };
        match node {
            Node::Step(at) => {
                let step = &mut self.steps[*at];
                step.outcome = match outcome {
                    Outcome::Masked | Outcome::Suspect | Outcome::NotPassed | Outcome::Maybe if self.blamed[*at] => {
                        Outcome::Failed
                    }
                    Outcome::Killed | Outcome::Running
                        if programs::is_dependable(step) && step.program() != "sleep" =>
                    {
                        Outcome::Maybe
                    }
                    other => other,
                };
            }
            Node::Sequence(nodes) => self.all_but_last(nodes, hidden, outcome),
            Node::Pipe(nodes, pipefail) => match (outcome, nodes.split_first()) {
                (Outcome::Passed, _) if *pipefail => nodes.iter().for_each(|node| self.give(node, outcome)),
                // `tail` does not fail, so the shell must be passing on the status of what feeds it.
                (Outcome::Failed | Outcome::NotPassed, Some((first, rest)))
                    if rest.iter().all(|node| self.is_dependable(node)) =>
                {
                    self.give(first, outcome);
                    rest.iter().for_each(|node| self.give(node, hidden));
                }
                _ => self.all_but_last(nodes, hidden, outcome),
            },
            Node::And(nodes) => self.chain(nodes, outcome),
            Node::Or(first, second) if outcome == Outcome::Failed => {
                [first, second].into_iter().for_each(|node| self.give(node, outcome))
            }
            Node::Or(first, second) => {
                self.give(first, hidden);
                self.give(second, if outcome.never_ran() { outcome } else { Outcome::Maybe });
            }
            Node::Hidden(inner) => self.give(inner, hidden),
            Node::Maybe(inner) => self.give(inner, if outcome.never_ran() { outcome } else { Outcome::Maybe }),
            Node::Background(inner) => self.give(inner, if outcome.never_ran() { outcome } else { Outcome::Running }),
        }
    }

    fn all_but_last(&mut self, nodes: &[Node], others: Outcome, last: Outcome) {
        for (place, node) in nodes.iter().enumerate() {
            self.give(node, if place + 1 == nodes.len() { last } else { others });
        }
    }

    fn chain(&mut self, nodes: &[Node], outcome: Outcome) {
        let blamed = nodes.iter().position(|node| self.decider(node).is_some_and(|at| self.blamed[at]));
        let fallible: Vec<usize> = (0..nodes.len()).filter(|&place| !self.is_dependable(&nodes[place])).collect();
        let (first, last) =
            (fallible.first().copied().unwrap_or(0), fallible.last().copied().unwrap_or(nodes.len().saturating_sub(1)));
        for (place, node) in nodes.iter().enumerate() {
            let share = match (outcome, blamed) {
                (Outcome::Failed | Outcome::Masked, Some(culprit)) if place == culprit => Outcome::Failed,
                (Outcome::Failed | Outcome::Masked, Some(culprit)) if place > culprit => Outcome::NotReached,
                (Outcome::Failed, Some(_)) => Outcome::Passed,
                (Outcome::Failed, None) if place < first => Outcome::Passed,
                (Outcome::Failed, None) if place > last => Outcome::NotReached,
                (Outcome::Failed, None) if first == last => Outcome::Failed,
                (Outcome::Failed | Outcome::NotPassed, None) if place >= last => Outcome::NotPassed,
                (Outcome::Failed | Outcome::NotPassed, _) => Outcome::Suspect,
                (other, _) => other,
            };
            self.give(node, share);
        }
    }

    /// The step whose status is the node's.
    fn decider(&self, node: &Node) -> Option<usize> {
        match node {
            Node::Step(at) => Some(*at),
            Node::Pipe(nodes, _) | Node::Sequence(nodes) | Node::And(nodes) => self.decider(nodes.last()?),
            _ => None,
        }
    }

    /// Whether the node fails only with a complaint.
    fn is_dependable(&self, node: &Node) -> bool {
        match node {
            Node::Step(at) => programs::is_dependable(&self.steps[*at]),
            Node::Pipe(nodes, _) | Node::And(nodes) => nodes.iter().all(|node| self.is_dependable(node)),
            Node::Sequence(nodes) => nodes.last().is_none_or(|node| self.is_dependable(node)),
            Node::Or(_, inner) | Node::Maybe(inner) => self.is_dependable(inner),
            Node::Hidden(_) | Node::Background(_) => true,
        }
    }
}
