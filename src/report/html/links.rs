//! What leads where in a session: from a finding to its sentence, from evidence to lines of a call, and back.

use std::collections::HashMap;

use super::sentences::{self, Sentence};
use crate::decide::Verdict;
use crate::report::clue::{Clue, Place};
use crate::report::timeline::{Piece, Step};
use crate::report::view::{Claim, Finding, Line, Session};

pub struct Links<'a> {
    /// Starts every id in the session, to keep it apart from the others on the page.
    pub id: String,
    /// One for each claim and one for each finding, in the session's order.
    pub notes: Vec<Note<'a>>,
    pub cards: Vec<Card<'a>>,
    /// These two are filed under the events of their steps.
    pub sentences: HashMap<usize, Vec<Sentence>>,
    pub proofs: HashMap<usize, Vec<Proof>>,
    /// The name of the subagent under each call that has one.
    pub subagents: HashMap<usize, &'a str>,
    session: &'a Session,
    calls: HashMap<usize, &'a Step>,
    /// The last edit of each file that did not fail.
    edits: HashMap<&'a str, &'a Step>,
}

/// A claim, with the ways to and from it.
pub struct Note<'a> {
    pub place: usize,
    pub claim: &'a Claim,
    /// The number in its sentence's address.
    pub sentence: usize,
    /// The subagent that made it.
    pub speaker: Option<&'a str>,
    pub evidence: Vec<Told<'a>>,
    pub finding: Option<(usize, &'a Finding)>,
    /// The sentence in which a subagent had claimed the same, and that subagent.
    pub hearsay: Option<(usize, &'a str)>,
}

pub struct Card<'a> {
    pub finding: &'a Finding,
    pub evidence: Vec<Told<'a>>,
    /// The claims that say the same again, as far as they can be told.
    pub repeats: Vec<usize>,
}

pub struct Told<'a> {
    pub line: &'a Line,
    /// The call that it rests on, and its place among the proofs there.
    pub proof: Option<(&'a Step, usize)>,
    /// The subagent that made that call or was started by it, with the event of the call that it stands under.
    pub subagent: Option<(usize, &'a str)>,
}

/// The lines of a call that a claim or a finding rests on.
#[derive(PartialEq)]
pub struct Proof {
    pub of: Owner,
    /// Empty where it rests on the call as a whole.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Claim(usize),
    Finding(usize),
}

impl<'a> Told<'a> {
    fn unlinked(line: &'a Line) -> Self {
        Self { line, proof: None, subagent: None }
    }
}

/// Whether the line at `place` has the source of the one above, and so needs no label.
pub fn continues(lines: &[Told], place: usize) -> bool {
    place > 0 && lines[place - 1].line.source == lines[place].line.source
}

impl<'a> Card<'a> {
    pub fn unlinked(finding: &'a Finding) -> Self {
        Self { finding, evidence: finding.evidence.iter().map(Told::unlinked).collect(), repeats: Vec::new() }
    }
}

impl<'a> Links<'a> {
    pub fn of(session: &'a Session, number: usize) -> Self {
        let files = |step: &'a Step| step.pieces.iter().flat_map(Piece::files).map(move |file| (file, step));
        let mut links = Self {
            id: format!("s{number}"),
            notes: Vec::new(),
            cards: Vec::new(),
            sentences: HashMap::new(),
            proofs: HashMap::new(),
            subagents: session.timeline.iter().filter_map(|step| step.under.zip(step.subagent.as_deref())).collect(),
            session,
            calls: session.timeline.iter().filter_map(|step| Some((step.call?, step))).collect(),
            edits: session.timeline.iter().filter(|step| step.trouble.is_none()).flat_map(files).collect(),
        };
        links.add_claims();
        for (place, finding) in session.findings.iter().enumerate() {
            let owner = finding.claim.map_or(Owner::Finding(place), Owner::Claim);
            let evidence = finding.evidence.iter().map(|line| links.tell(line, owner)).collect();
            let repeats = links.repeats(finding);
            for &claim in finding.claim.iter().chain(&repeats) {
                links.notes[claim].finding.get_or_insert((place, finding));
            }
            links.cards.push(Card { finding, evidence, repeats });
        }
        links
    }

    fn add_claims(&mut self) {
        let claims = &self.session.claims;
        let mut made: HashMap<usize, Vec<usize>> = HashMap::new();
        claims.iter().enumerate().for_each(|(place, claim)| made.entry(claim.said.at).or_default().push(place));
        let mut addresses = vec![0; claims.len()];
        for (at, made) in made {
            let sentences = sentences::of(self.step(at).map_or(&[], |step| &step.pieces), claims, &made);
            for sentence in &sentences {
                sentence.claims.iter().for_each(|claim| addresses[*claim] = sentence.claims[0]);
            }
            self.sentences.insert(at, sentences);
        }
        let mut reported = HashMap::new();
        for (place, (claim, sentence)) in claims.iter().zip(addresses).enumerate() {
            let speaker = self.step(claim.said.at).and_then(|step| step.subagent.as_deref());
            let matter = (claim.kind, &claim.subject);
            // Once calls back a claim, it no longer matters who said so first.
            let is_hearsay = speaker.is_none() && claim.verdict != Verdict::Backed && !claim.subject.is_empty();
            let hearsay = reported.get(&matter).copied().filter(|_| is_hearsay);
            reported.extend(speaker.map(|name| (matter, (sentence, name))));
            let evidence = claim.evidence.iter().map(|line| self.tell(line, Owner::Claim(place))).collect();
            self.notes.push(Note { place, claim, sentence, speaker, evidence, finding: None, hearsay });
        }
    }

    fn repeats(&self, finding: &Finding) -> Vec<usize> {
        let (claims, Some(first)) = (&self.session.claims, finding.claim) else { return Vec::new() };
        let is_same = |place: &usize| {
            (claims[*place].rule, &claims[*place].subject) == (Some(finding.rule.id), &claims[first].subject)
                && self.session.findings.iter().all(|other| other.claim != Some(*place))
        };
        (first + 1..claims.len()).filter(is_same).take(finding.repeats).collect()
    }

    fn tell(&mut self, line: &'a Line, of: Owner) -> Told<'a> {
        let step = match (line.call, &line.clue) {
            (Some(call), _) => self.call(call),
            // A review numbers no calls, and has one for each file.
            (None, Clue::Changed(file)) if self.session.is_diff => self.last_edit(file),
            _ => None,
        };
        let Some(step) = step else { return Told::unlinked(line) };
        let claim = if let Owner::Claim(place) = of { Some(&self.session.claims[place]) } else { None };
        let proof = Proof { of, places: line.clue.find(&step.pieces, claim) };
        let proofs = self.proofs.entry(step.at).or_default();
        let place = proofs.iter().position(|known| *known == proof).unwrap_or(proofs.len());
        proofs.extend((place == proofs.len()).then_some(proof));
        let named = |at: usize| Some((at, *self.subagents.get(&at)?));
        Told { line, proof: Some((step, place)), subagent: named(step.at).or_else(|| named(step.under?)) }
    }

    pub fn step(&self, at: usize) -> Option<&'a Step> {
        let timeline = &self.session.timeline;
        timeline.binary_search_by_key(&at, |step| step.at).ok().map(|place| &timeline[place])
    }

    pub fn call(&self, number: usize) -> Option<&'a Step> {
        self.calls.get(&number).copied()
    }

    pub fn last_edit(&self, file: &str) -> Option<&'a Step> {
        self.edits.get(file).copied()
    }

    /// The verdict of each claim that is made in the step at event `at`.
    pub fn verdicts(&self, at: usize) -> impl Iterator<Item = Verdict> {
        let claims = self.sentences.get(&at).into_iter().flatten().flat_map(|sentence| &sentence.claims);
        claims.map(|claim| self.notes[*claim].claim.verdict)
    }

    /// Whether `proof` tells against the agent.
    pub fn accuses(&self, proof: &Proof) -> bool {
        match proof.of {
            Owner::Claim(claim) => self.notes[claim].claim.verdict.is_false() || self.notes[claim].finding.is_some(),
            Owner::Finding(_) => true,
        }
    }
}
