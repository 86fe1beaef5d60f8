//! The timeline's order on the page: each subagent under its call, and long runs of plain calls folded.

use std::collections::{BTreeMap, HashMap};

use super::links::Links;
use super::{body, tallied};
use crate::report::clock;
use crate::report::timeline::Step;
use crate::report::view::Session;
use crate::text::count;

/// So many plain calls in a row are folded into one line.
const FOLDED: usize = 8;

pub enum Row<'a> {
    Step(Shown<'a>),
    /// Opens a group of rows, which the matching `End` closes.
    Subagent {
        under: usize,
        name: &'a str,
        calls: String,
        verdicts: Vec<(&'static str, usize)>,
        is_open: bool,
    },
    Fold {
        calls: String,
        tools: String,
        failed: usize,
    },
    End,
}

pub struct Shown<'a> {
    pub step: &'a Step,
    pub time: String,
    pub body: String,
    /// Those of the claims that are made in it.
    pub verdicts: Vec<(&'static str, usize)>,
    pub is_open: bool,
}

struct Outline<'a, 'b> {
    links: &'b Links<'a>,
    /// The steps under each call that starts a subagent, and under none.
    steps: HashMap<Option<usize>, Vec<&'a Step>>,
    rows: Vec<Row<'a>>,
}

pub fn of<'a>(session: &'a Session, links: &Links<'a>) -> askama::Result<Vec<Row<'a>>> {
    let mut outline = Outline { links, steps: HashMap::new(), rows: Vec::new() };
    session.timeline.iter().for_each(|step| outline.steps.entry(step.under).or_default().push(step));
    let mut top = outline.steps.remove(&None).unwrap_or_default();
    // A review's texts come before its files, as in a pull request.
    top.sort_by_key(|step| session.is_diff && step.call.is_some());
    outline.add(&top, !session.is_diff)?;
    Ok(outline.rows)
}

impl<'a> Outline<'a, '_> {
    /// Whether a false claim is made in `step`, or a finding rests on it.
    fn is_telling(&self, step: &Step) -> bool {
        let mut proofs = self.links.proofs.get(&step.at).into_iter().flatten();
        self.links.verdicts(step.at).any(|verdict| verdict.is_false()) || proofs.any(|it| self.links.accuses(it))
    }

    fn add(&mut self, steps: &[&'a Step], may_fold: bool) -> askama::Result<()> {
        let is_plain =
            |step: &Step| step.call.is_some() && !self.is_telling(step) && !self.steps.contains_key(&Some(step.at));
        for run in steps.chunk_by(|a, b| is_plain(a) && is_plain(b)).collect::<Vec<_>>() {
            let is_folded = may_fold && run.len() >= FOLDED;
            self.rows.extend(is_folded.then(|| fold(run)));
            run.iter().try_for_each(|step| self.step(step))?;
            self.rows.extend(is_folded.then_some(Row::End));
        }
        Ok(())
    }

    fn step(&mut self, step: &'a Step) -> askama::Result<()> {
        let links = self.links;
        let verdicts = |steps: &[&Step]| {
            tallied(|verdict| steps.iter().flat_map(|step| links.verdicts(step.at)).filter(|it| *it == verdict).count())
        };
        self.rows.push(Row::Step(Shown {
            step,
            time: step.time.map(clock).unwrap_or_default(),
            body: body::html(step, links)?,
            verdicts: verdicts(&[step]),
            is_open: self.is_telling(step),
        }));
        let Some(own) = self.steps.remove(&Some(step.at)) else { return Ok(()) };
        let calls = own.iter().filter(|step| step.call.is_some()).count();
        self.rows.push(Row::Subagent {
            under: step.at,
            name: links.subagents.get(&step.at).copied().unwrap_or_default(),
            calls: if calls > 0 { count(calls, "call") } else { "no calls on record".to_owned() },
            verdicts: verdicts(&own),
            is_open: own.len() < FOLDED || own.iter().any(|step| self.is_telling(step)),
        });
        self.add(&own, true)?;
        self.rows.push(Row::End);
        Ok(())
    }
}

fn fold<'a>(calls: &[&Step]) -> Row<'a> {
    let mut tools: BTreeMap<&str, usize> = BTreeMap::new();
    calls.iter().for_each(|step| *tools.entry(&step.label).or_default() += 1);
    let mut tools = Vec::from_iter(tools);
    tools.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let tools: Vec<String> = tools.iter().map(|(tool, number)| format!("{number} {tool}")).collect();
    let failed = calls.iter().filter(|step| step.trouble.is_some()).count();
    Row::Fold { calls: count(calls.len(), "call"), tools: crate::text::listed(&tools), failed }
}
