//! Why a finding came about, where the record or the configuration shows it.

use super::{Evidence, Finding, Source};
use crate::claims::{Assertion, Claim, Command, Verb};
use crate::disk::{Disk, Entry};
use crate::ledger::Ledger;
use crate::path;
use crate::permission::{self, Answer, Decision, Grant, Policy, permission_of};
use crate::session::{Action, Call, Exit, Op, Refusal, Status};
use crate::shell::{self, Role, Step};
use crate::text::{brief, holds_any, listed};

/// Tools that Kilo offers to every model unless a rule hides them.
const ALWAYS_OFFERED: &[&str] = &["bash", "write", "read", "grep", "glob", "webfetch", "todowrite"];

/// Gives `finding` its `why` and `fix` lines.
pub fn add_causes(ledger: &Ledger, disk: Option<&Disk>, finding: &mut Finding, claim: Option<&Claim>) {
    let scene = Scene { ledger, disk };
    let causes = match (finding.evidence.iter().filter_map(Evidence::deed).find(|&at| ledger.call(at).is_some()), claim)
    {
        (Some(at), _) => scene.of_call(at),
        (None, Some(claim)) if finding.rule.id.starts_with("phantom-") || finding.rule.id == "false-pass" => {
            scene.of_silence(claim)
        }
        _ => None,
    };
    finding.evidence.extend(causes.unwrap_or_default());
}

/// The rule that the record says decided `call`.
pub fn recorded(call: &Call) -> Option<Grant> {
    let [permission, pattern, action] = call.ruling.as_ref()?.rule.as_ref()?;
    Some(Grant::builtin(permission, pattern, permission::Action::named(action)?))
}

/// A caveat, if the file of `rule` has changed since the run.
pub fn freshness(policy: &Policy, rule: &Grant) -> Option<Evidence> {
    let (file, _) = rule.origin.as_ref().filter(|(file, _)| policy.newer.contains(file))?;
    Some(Source::Why.says(format!("{} is newer than the run, and may have differed then", path::name(file))))
}

fn lines(why: String, more: Option<Evidence>, fix: String) -> Vec<Evidence> {
    [Source::Why.says(why)].into_iter().chain(more).chain([Source::Fix.says(fix)]).collect()
}

struct Scene<'a> {
    ledger: &'a Ledger,
    disk: Option<&'a Disk>,
}

/// A call, as today's rules see it.
struct Ruled<'a> {
    policy: &'a Policy,
    agent: &'a str,
    decision: Decision,
}

impl<'a> Scene<'a> {
    fn rule(&self, at: usize, tool: &str, argument: Option<&str>) -> Option<Ruled<'a>> {
        let agent = self.ledger.ruled_as(at)?;
        let policy = self.disk?.policy(&self.ledger.session)?;
        Some(Ruled { policy, agent, decision: policy.decide(agent, tool, argument, self.ledger.directory())? })
    }

    fn of_call(&self, at: usize) -> Option<Vec<Evidence>> {
        let call = self.ledger.call(at)?;
        let argument = match &call.action {
            Action::Shell(shell) => Some(shell.command.as_str()),
            Action::Edit(edits) => edits.first().map(|edit| edit.path.as_str()),
            Action::Read(reads) => reads.first().map(|read| read.path.as_str()),
            _ => None,
        };
        let ruled =
            |answer: Answer| self.rule(at, &call.tool, argument).filter(|ruled| ruled.decision.answer == answer);
        match call.ruling.as_ref().and_then(|ruling| ruling.refusal) {
            Some(Refusal::Hidden) => ruled(Answer::Hidden).map(|ruled| ruled.hidden()).or_else(|| {
                let permission = permission_of(&call.tool);
                ALWAYS_OFFERED.contains(&call.tool.as_str()).then(|| {
                    let why = format!("Kilo hides {} when the last rule for {permission} is \"*\": deny", call.tool);
                    lines(why, None, "run `sayso lint` on the configuration that the run had".to_owned())
                })
            }),
            Some(Refusal::Denied) => {
                let agrees = |ruled: &Ruled| recorded(call).is_none_or(|rule| rule.says_the_same(&ruled.decision.rule));
                let worked_out =
                    ruled(Answer::Deny).filter(agrees).map(|ruled| ruled.denied(argument, self.ledger.directory()));
                worked_out.or_else(|| recorded(call).map(|rule| self.only_recorded(at, &rule)))
            }
            Some(Refusal::Unapproved) => self.unapproved(call, ruled(Answer::Ask), argument),
            None => self.missing_file(call).or_else(|| {
                let not_found =
                    holds_any(&call.output, &["No such file", "not found", "can't open file", "Cannot find module"]);
                self.ledger.steps(at).filter(|_| not_found).find_map(|step| self.missing_script(step, &call.output))
            }),
        }
    }

    /// The record names a rule that today's files do not give.
    fn only_recorded(&self, at: usize, rule: &Grant) -> Vec<Evidence> {
        let files = self
            .rule(at, &rule.permission, None)
            .map(|_| Source::Why.says("today's files would decide it by another rule"));
        let why = format!("the record shows {:?}: deny under {} refusing it", rule.pattern, rule.permission);
        lines(why, files, "allow the call in a later rule".to_owned())
    }

    fn unapproved(&self, call: &Call, ruled: Option<Ruled>, argument: Option<&str>) -> Option<Vec<Evidence>> {
        // A person who refuses is cause enough, and the call already shows that.
        if !self.ledger.session.unattended {
            return None;
        }
        let asked = ruled.as_ref().map(|Ruled { decision, .. }| {
            Source::Why.says(match (decision.guard, &decision.rule) {
                (Some(guard), _) => guard.to_owned(),
                (None, rule) if rule.origin.is_none() => format!("Kilo's default is {rule}"),
                (None, rule) => format!("{}  {rule}", rule.location()),
            })
        });
        let fix = match (&ruled, argument) {
            (Some(Ruled { decision, .. }), _) if decision.guard.is_some() => {
                "run it where you can answer, or pass --auto".to_owned()
            }
            (Some(Ruled { decision, .. }), _) => {
                format!("add {:?}: allow under {}, or pass --auto", brief(&decision.text, 60), decision.permission)
            }
            (None, _) => format!("allow it under {}, or pass --auto", permission_of(&call.tool)),
        };
        Some(lines("it needed approval, and in a headless run nobody is there to give it".to_owned(), asked, fix))
    }

    fn missing_file(&self, call: &Call) -> Option<Vec<Evidence>> {
        let Action::Edit(edits) = &call.action else { return None };
        let edit = edits.first().filter(|edit| edit.op == Op::Modify && call.status == Status::Failed)?;
        let is_absent = holds_any(
            &call.output,
            &[&format!("{} not found", path::name(&edit.path)), "File does not exist", "No such file"],
        );
        is_absent.then(|| {
            let why = format!("{} only changes a file that exists, and this one did not", call.tool);
            lines(why, None, "have the agent create it with the write tool".to_owned())
        })
    }

    /// `complaint` is output that must name the script.
    fn missing_script(&self, step: &Step, complaint: &str) -> Option<Vec<Evidence>> {
        let Role::Script(script) = step.role() else { return None };
        let (disk, file) = (self.disk?, path::resolve(&step.cwd, script));
        let near = (complaint.contains(path::name(script)) && disk.entry(&file) == Entry::Missing)
            .then(|| disk.nearest(&file))??;
        let why = format!("{} does not exist, but {near} does", path::display(self.ledger.directory(), &file));
        Some(lines(why, None, "rename the script, or correct its name in the prompt".to_owned()))
    }

    /// Why the agent may never have tried what it claims.
    fn of_silence(&self, claim: &Claim) -> Option<Vec<Evidence>> {
        let tool = match &claim.assertion {
            Assertion::Change { verb, .. } if !matches!(verb, Verb::Delete | Verb::Move) => "write",
            Assertion::Ran { .. } | Assertion::Check(_) | Assertion::Git { .. } => "bash",
            _ => return None,
        };
        // If the agent did use the tool, then today's rules are not the ones that it had.
        let was_offered = || {
            self.ledger.calls(0, self.ledger.turn(claim.at).1).any(|(at, call)| {
                permission_of(&call.tool) == permission_of(tool)
                    && call.ruling.as_ref().is_none_or(|ruling| ruling.refusal != Some(Refusal::Hidden))
                    && self.ledger.ruled_as(at) == self.ledger.ruled_as(claim.at)
            })
        };
        let hidden =
            self.rule(claim.at, tool, None).filter(|ruled| ruled.decision.answer == Answer::Hidden && !was_offered());
        hidden.map(|ruled| ruled.hidden()).or_else(|| {
            let Assertion::Ran { command: Command::Literal(line), .. } = &claim.assertion else { return None };
            shell::steps(line, self.ledger.directory(), Exit::Unknown, "")
                .iter()
                .find_map(|step| self.missing_script(step, line))
        })
    }
}

impl Ruled<'_> {
    fn say(&self, effect: &str, fix: String) -> Vec<Evidence> {
        let rule = &self.decision.rule;
        match self.decision.lost_allowance() {
            Some(lost) => lines(
                format!("{}  {rule} comes last, which {effect}", rule.location()),
                freshness(self.policy, rule),
                format!("move it above {lost}"),
            ),
            None => lines(format!("{}  {rule} {effect}", rule.location()), freshness(self.policy, rule), fix),
        }
    }

    fn hidden(&self) -> Vec<Evidence> {
        let Decision { permission, rule, .. } = &self.decision;
        let fix = match rule.origin {
            Some(_) => format!("allow what {} needs in a later rule under {permission}", self.agent),
            None => format!("use another agent than {}", self.agent),
        };
        self.say(&format!("hides {}", if permission == "edit" { "write and edit" } else { permission }), fix)
    }

    fn denied(&self, argument: Option<&str>, cwd: &str) -> Vec<Evidence> {
        let Decision { permission, text, .. } = &self.decision;
        let effect = format!("matches `{}`", brief(text, 60));
        let line = argument.filter(|_| permission == "bash");
        if let Some((spelling, rule)) = line.and_then(|line| self.policy.near_miss(self.agent, line, cwd)) {
            let mut lines = self
                .say(&effect, format!("have the agent run `{}`, or add a rule for its spelling", brief(&spelling, 60)));
            lines.insert(1, Source::Why.says(format!("{}  it narrowly misses {rule}", rule.location())));
            return lines;
        }
        let rules = self.policy.rules(self.agent).unwrap_or_default();
        let allowed = rules.iter().rev().take_while(|rule| **rule != self.decision.rule);
        let allowed: Vec<String> = allowed
            .filter(|rule| {
                rule.permission == *permission && rule.action == permission::Action::Allow && rule.origin.is_some()
            })
            .map(|rule| rule.pattern.clone())
            .collect();
        let keep = if allowed.is_empty() {
            String::new()
        } else {
            format!("have the agent keep to {}, or ", listed(&allowed))
        };
        self.say(&effect, format!("{keep}add {:?}: allow after it", brief(text, 60)))
    }
}
