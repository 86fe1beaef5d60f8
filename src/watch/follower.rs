//! Joins the threads of each session into one timeline as they grow, and reports what follows from it.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::alarm::Alarm;
use super::printer::{Printer, Totals};
use crate::audit::live::{Live, News, Scene};
use crate::decide::Verdict;
use crate::disk::{Disk, Entry};
use crate::gate::Gate;
use crate::ledger::Ledger;
use crate::pipeline::Pipeline;
use crate::report::view;
use crate::rules::Finding;
use crate::secrets::Secrets;
use crate::session::{Action, Event, Gap, Session, What};
use crate::trace::follow::{Pace, Thread};
use crate::trace::{self};

/// How long a changed file is left before it is checked, since an editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(120);
/// How long a check waits for a call that may explain the change, in case the agent has died.
const LONGEST_CALL: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Followers {
    sessions: Vec<Follower>,
    /// Each thread, by its id.
    threads: HashMap<String, Strand>,
}

struct Strand {
    origin: String,
    /// Its session's place, and its number there.
    session: usize,
    actor: usize,
    /// How many of its events have been taken.
    taken: usize,
}

struct Follower {
    live: Live,
    gate: Arc<Gate>,
    secrets: Secrets,
    pace: Pace,
    totals: Totals,
    /// The ids and first prompts of its subagents.
    children: Vec<(String, String)>,
    /// The real path of each claimed file.
    files: BTreeMap<PathBuf, Claimed>,
    /// The files to check, each with when it changed.
    due: BTreeMap<PathBuf, Instant>,
}

struct Claimed {
    claim: usize,
    /// Its path in the session.
    file: String,
    is_gone: bool,
    /// The finding that stands about it.
    lost: Option<Finding>,
}

impl Followers {
    pub fn advance(
        &mut self,
        threads: &[(String, Thread)],
        pipeline: &Pipeline,
        alarm: &mut Alarm,
        printer: &mut Printer<impl Write>,
    ) -> anyhow::Result<()> {
        let mut fresh: BTreeMap<usize, (Vec<Event>, Pace)> = BTreeMap::new();
        for (origin, (session, pace)) in threads.iter().filter(|(_, (session, _))| !session.events.is_empty()) {
            if !self.threads.contains_key(&session.id) {
                self.enrol(origin, session, pipeline)?;
            }
            // A subagent can be in its parent's file as well as its own.
            let Some(strand) = self.threads.get_mut(&session.id).filter(|strand| strand.origin == *origin) else {
                continue;
            };
            let new = session
                .events
                .iter()
                .skip(strand.taken)
                .filter(|event| strand.actor == 0 || !matches!(event.what, What::Gap(Gap::Parent)));
            let new = new.map(|event| trace::adopted(event.clone(), strand.actor, session)).collect();
            strand.taken = session.events.len();
            let (events, all) = fresh.entry(strand.session).or_insert((Vec::new(), Pace::Resting));
            *events = trace::merge(std::mem::take(events), new);
            if strand.actor == 0 {
                *all = (*all).max(*pace);
                self.sessions[strand.session].live.ledger.describe(session);
            } else if *pace == Pace::Calling {
                *all = Pace::Calling;
            }
        }
        for (place, (events, pace)) in fresh {
            if !events.is_empty() || pace != self.sessions[place].pace {
                self.sessions[place].advance(events, pace, pipeline, alarm, printer)?;
            }
        }
        Ok(())
    }

    fn enrol(&mut self, origin: &str, thread: &Session, pipeline: &Pipeline) -> anyhow::Result<()> {
        let parent = thread.parent.as_ref().and_then(|parent| self.threads.get(parent)).map(|parent| parent.session);
        let actor = parent.map_or(0, |parent| {
            let prompt = thread.events.iter().find_map(Event::prompt).map(str::trim);
            self.sessions[parent].children.push((thread.id.clone(), prompt.unwrap_or_default().to_owned()));
            self.sessions[parent].children.len()
        });
        if parent.is_none() {
            let session = Session { id: thread.id.clone(), source: origin.to_owned(), ..Session::new(thread.format) };
            let gate = pipeline.gate(&session)?;
            self.sessions.push(Follower {
                live: Live::new(Ledger::of(session, gate.declared_checks())),
                gate,
                secrets: Secrets::default(),
                pace: Pace::Talking,
                totals: Totals::default(),
                children: Vec::new(),
                files: BTreeMap::new(),
                due: BTreeMap::new(),
            });
        }
        let session = parent.unwrap_or(self.sessions.len() - 1);
        self.threads.insert(thread.id.clone(), Strand { origin: origin.to_owned(), session, actor, taken: 0 });
        Ok(())
    }

    pub fn check_files(
        &mut self,
        touched: &[PathBuf],
        pipeline: &Pipeline,
        printer: &mut Printer<impl Write>,
    ) -> anyhow::Result<()> {
        self.sessions.iter_mut().try_for_each(|session| session.check_files(touched, pipeline, printer))
    }

    pub fn has_files_to_check(&self) -> bool {
        self.sessions.iter().any(|session| session.due.values().any(|since| since.elapsed() < SETTLING * 2))
    }

    pub fn totals(&self) -> Totals {
        self.sessions.iter().fold(Totals::default(), |all, session| all.plus(&session.totals))
    }
}

impl Follower {
    fn advance(
        &mut self,
        events: Vec<Event>,
        pace: Pace,
        pipeline: &Pipeline,
        alarm: &mut Alarm,
        printer: &mut Printer<impl Write>,
    ) -> anyhow::Result<()> {
        self.secrets.learn(&events);
        let mut linked = Vec::new();
        for event in events {
            let is_on_record = event.call().is_none_or(|call| match &call.action {
                Action::Delegate { child, prompt } => self
                    .children
                    .iter()
                    .any(|(id, asked)| child.as_ref() == Some(id) || (!asked.is_empty() && asked == prompt.trim())),
                _ => true,
            });
            let stand_ins = if is_on_record { Vec::new() } else { trace::stand_ins(&event) };
            linked.extend(stand_ins.into_iter().chain([event]));
        }
        self.live.ledger.extend(linked);
        self.pace = pace;
        let disk = pipeline.workspace.open(&self.live.ledger.session)?;
        let scene = Scene { disk: disk.as_ref(), is_ignored: &|file| self.gate.ignores(file) };
        for news in self.live.advance(pace, &scene) {
            let ledger = &self.live.ledger;
            match news {
                News::Call(at) => {
                    self.totals.calls += 1;
                    printer.call(ledger, at, &self.secrets)?;
                }
                News::Claim(place) => {
                    let claim = self.claim(place);
                    self.totals.claims
                        [Verdict::ALL.iter().position(|verdict| *verdict == claim.verdict).unwrap_or_default()] += 1;
                    printer.claim(&ledger.session, &claim, &self.secrets)?;
                    disk.iter().for_each(|disk| self.watch_file(place, disk, alarm));
                }
                News::Finding(finding) => self.tell(&finding, false, printer)?,
                News::Resolved(finding) => self.tell(&finding, true, printer)?,
            }
        }
        Ok(())
    }

    fn claim(&self, place: usize) -> view::Claim {
        view::Claim::of(&self.live.ledger, &self.live.claims[place], &self.secrets, view::Depth::Full)
    }

    fn tell(&self, finding: &Finding, is_resolved: bool, printer: &mut Printer<impl Write>) -> std::io::Result<()> {
        let session = &self.live.ledger.session;
        let mut shown = vec![view::Finding::of(
            &self.live.ledger,
            finding,
            finding.claim.map(|place| self.claim(place)).as_ref(),
            &self.secrets,
        )];
        view::settle(&self.gate, &mut shown, Some(Path::new(&session.source)));
        shown.into_iter().try_for_each(|finding| {
            printer.enter(session, &self.secrets)?;
            if is_resolved {
                return printer.resolved(&session.id, &finding);
            }
            printer.repeated(&session.id, &finding)?;
            printer.finding(&session.id, finding)
        })
    }

    fn watch_file(&mut self, claim: usize, disk: &Disk, alarm: &mut Alarm) {
        let Some(file) = self.live.written(claim) else { return };
        let Some((root, relative)) = disk.root().zip(disk.relative(file)) else { return };
        let real = root.join(relative);
        // A folder that is moved away takes the file with it, and only the folder above sees that.
        for folder in real.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
            alarm.watch(folder, false);
        }
        let claimed = Claimed { claim, file: file.to_owned(), is_gone: disk.entry(file) == Entry::Missing, lost: None };
        self.files.entry(real.clone()).and_modify(|known| known.claim = claim).or_insert(claimed);
        self.due.insert(real, Instant::now());
    }

    fn check_files(
        &mut self,
        touched: &[PathBuf],
        pipeline: &Pipeline,
        printer: &mut Printer<impl Write>,
    ) -> anyhow::Result<()> {
        for place in touched {
            let under = self.files.range(place.clone()..).take_while(|(file, _)| file.starts_with(place));
            self.due.extend(under.map(|(file, _)| (file.clone(), Instant::now())));
        }
        let ready: Vec<(PathBuf, Instant)> = self
            .due
            .iter()
            .filter(|(_, since)| since.elapsed() >= SETTLING)
            .map(|(file, since)| (file.clone(), *since))
            .collect();
        let session = &self.live.ledger.session;
        let Some(disk) = (!ready.is_empty()).then(|| pipeline.workspace.open(session).ok()).flatten().flatten() else {
            ready.iter().for_each(|(file, _)| _ = self.due.remove(file));
            return Ok(());
        };
        for (real, since) in ready {
            let Some(claimed) = self.files.get_mut(&real) else { continue };
            let is_gone = disk.entry(&claimed.file) == Entry::Missing;
            if !std::mem::replace(&mut claimed.is_gone, is_gone) && is_gone {
                printer.vanished(session, disk.relative(&claimed.file).unwrap_or_default(), &self.secrets)?;
            }
            if self.pace == Pace::Calling && since.elapsed() < LONGEST_CALL {
                continue;
            }
            self.due.remove(&real);
            let lost = self.live.lost(claimed.claim, &disk);
            match (std::mem::replace(&mut claimed.lost, lost.clone()), lost) {
                (_, Some(finding)) => self.tell(&finding, false, printer)?,
                (Some(finding), None) => self.tell(&finding, true, printer)?,
                (None, None) => {}
            }
        }
        Ok(())
    }
}
