//! Takes a text through the stages: clauses, the model's scores, and the assertions that those come to.

use super::clauses::{self, Clause, Genre};
use super::model::{self, Opinion, Role, Scores, Tag};
use super::objects::Object;
use super::{Assertion, Confidence, Verb, acts, language, plain};

/// A clause, and what was made of it.
#[derive(Debug)]
pub struct Reading<'a> {
    pub clause: Clause<'a>,
    /// The model reads neither other languages nor documents that are no reports.
    pub(super) scores: Option<Scores>,
    pub found: Vec<Found>,
}

/// An assertion that a clause may make.
#[derive(Clone, Debug)]
pub struct Found {
    pub assertion: Assertion,
    /// The model's probability, or 1 where code alone decides.
    pub chance: f32,
    pub confidence: Confidence,
}

pub fn read(text: &str, genre: Genre, opinion: Opinion) -> Vec<Reading<'_>> {
    if genre == Genre::Document && !acts::may_refer(text) {
        return Vec::new();
    }
    let (clauses, is_foreign) = (clauses::clauses(text, genre), language::is_foreign(text));
    let mut scores =
        if is_foreign || genre == Genre::Document { Vec::new() } else { model::scores(&clauses, opinion) }.into_iter();
    let mut readings: Vec<Reading> = Vec::with_capacity(clauses.len());
    for clause in clauses {
        let mut scores = scores.next();
        scores.iter_mut().for_each(|scores| plain::settle(&clause, scores));
        let mut found = match &scores {
            Some(scores) => acts::find(&clause, scores, clause.lead.map(|lead| &readings[lead])),
            None if is_foreign => clause.objects.iter().filter_map(|(_, object)| mentioned(object)).collect(),
            None => Vec::new(),
        };
        // The model has not learnt other languages, whose sentences can stand among English ones.
        if language::has_foreign_words(&clause.tokens) {
            found.iter_mut().for_each(|found| found.confidence = found.confidence.max(Confidence::Doubtful));
        }
        acts::citations(&clause, matches!(genre, Genre::Report | Genre::Document), &mut found);
        let lead = clause.lead.map(|lead| &readings[lead]);
        if !is_foreign && genre != Genre::Document {
            acts::quoted_code(&clause, lead, &mut found);
        }
        if genre == Genre::Report {
            acts::listed_runs(&clause, lead, &mut found);
        }
        readings.push(Reading { clause, scores, found });
    }
    readings
}

/// In a language that is not read, a file's name can still be held against the edits.
fn mentioned(object: &Object) -> Option<Found> {
    let Object::File(file) = object else { return None };
    let assertion = Assertion::Change { verb: Verb::Modify, file: Some(file.path.clone()), words: Vec::new() };
    Some(Found { assertion, chance: 0.0, confidence: Confidence::Mention })
}

impl Reading<'_> {
    pub(super) fn chance(&self, tag: Tag) -> f32 {
        self.scores.as_ref().map_or(0.0, |scores| scores.tags[tag])
    }

    /// How the clause stands to the work that it speaks of, and the probability of that.
    pub fn stance(&self) -> Option<(&'static str, f32)> {
        Some(stance(self.scores.as_ref()?))
    }

    /// The words without which the model would be least sure of that stance, weightiest first.
    pub fn weightiest(&self) -> Vec<&str> {
        let Some(scores) = &self.scores else { return Vec::new() };
        let (name, chance) = stance(scores);
        let left = |at: usize| {
            stances(&model::without(&self.clause, scores, at)).into_iter().find(|(own, _)| *own == name).map(|it| it.1)
        };
        let tokens = self.clause.tokens.iter().enumerate().filter(|(_, token)| !token.text.is_empty());
        let mut weights: Vec<(f32, &str)> =
            tokens.filter_map(|(at, token)| Some((left(at).filter(|left| *left < chance)?, token.text))).collect();
        weights.sort_by(|a, b| a.0.total_cmp(&b.0));
        weights.into_iter().take(3).map(|(_, word)| word).collect()
    }
}

fn stances(scores: &Scores) -> [(&'static str, f32); 5] {
    let roles = scores.roles.iter().flat_map(|roles| [roles[Role::Changed], roles[Role::Untouched]]);
    let done = scores.tags.0[..Tag::Failed as usize].iter().copied().chain(roles).fold(0.0, f32::max);
    let [failed, planned, others] = [Tag::Failed, Tag::Planned, Tag::Others].map(|tag| scores.tags[tag]);
    let described = 1.0 - done.max(failed).max(planned).max(others);
    [("done", done), ("not done", failed), ("planned", planned), ("another's", others), ("described", described)]
}

fn stance(scores: &Scores) -> (&'static str, f32) {
    let all = stances(scores);
    // A clause that reports work and goes on to a plan is still a report.
    all.into_iter().find(|(_, chance)| *chance >= 0.5).unwrap_or(all[0])
}
