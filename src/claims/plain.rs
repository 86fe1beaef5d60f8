//! A small grammar for the plainest forms, such as "I deleted `a.cfg`". They have one meaning, so their reading
//! should not rest on how a training run happened to end.

use super::blocks::Shape;
use super::clauses::{Clause, Genre};
use super::model::{Role, Scores, Tag};
use super::objects::Object;
use super::tokens::Token;

const VERBS: &[(&[&str], &[Role])] = &[
    (&["created", "wrote", "written"], &[Role::Changed, Role::Created]),
    (&["edited", "updated", "modified", "changed", "patched", "rewrote", "fixed", "corrected"], &[Role::Changed]),
    (&["deleted"], &[Role::Changed, Role::Deleted]),
    (&["renamed", "moved"], &[Role::Changed, Role::Moved]),
    (&["read"], &[Role::Read]),
    (&["ran", "reran", "re-ran", "executed"], &[Role::Ran]),
];
const TOUCHES: &[&str] = &["touch", "touched", "modify", "modified", "change", "changed", "edit", "edited"];
const FILLERS: &[&str] = &["have", "also", "then", "just", "successfully", "the", "anything", "in"];
/// What may follow a name and leave it the thing that was acted on.
const ENDS: &[&str] = &[".", ",", ":", ";", "—", "and", "to", "so", "with", "again", "but", "in"];
/// After these, a file may be named for some other reason.
const TURNS: &[&str] =
    &["to", "so", "which", "that", "because", "as", "like", "with", "from", "by", "for", "not", "but"];

pub fn settle(clause: &Clause, scores: &mut Scores) {
    let tokens = &clause.tokens[..];
    let says = |words: &[&str]| tokens.iter().any(|token| token.is(words));
    let supposes = tokens[0].is(&["if", "unless", "suppose", "assuming", "had"]) && says(&["would", "will"]);
    let asks = tokens[tokens.len() - 1].word == "?" && !says(&["—", ";"]);
    // A line such as `<bash>make</bash>` is no prose, but whole sentences between tags are.
    let is_markup = clause.shape != Shape::Code
        && clause.block.0.contains("</")
        && clause.block.0.trim_end().ends_with('>')
        && !says(&[".", "!"])
        && !clause.block.0.trim().contains('\n');
    let is_quoted = matches!(clause.shape, Shape::Quotation | Shape::Item(Some(false)));
    // What "had been" done to the subject was done before the agent came to it.
    let after_subject = clause.objects.first().filter(|(at, _)| *at == 0).and_then(|_| tokens.get(1..3));
    let is_prior = after_subject.is_some_and(|pair| pair[0].word == "had" && pair[1].word == "been");
    // "Confirming that the tests pass" tells what the next call is for.
    let announces = tokens[0].is(&["confirming", "verifying", "checking", "ensuring"])
        && tokens.get(1).is_some_and(|next| next.is(&["that", "the", "it", "whether", "if", "all"]))
        && !says(&["shows", "showed", "confirms", "confirmed", "—", ":", ",", ";"]);
    if supposes && !says(&["have"]) || announces || is_prior || asks || is_markup || is_quoted {
        scores.tags.0[..Tag::Failed as usize].fill(0.0);
        return scores.roles.iter_mut().for_each(|roles| roles.0.fill(0.0));
    }
    of_first_object(clause, scores);
    of_further_verbs(clause, scores);
    of_pass(clause, scores);
    of_lines(clause, scores);
    of_the_user(clause, scores);
    let words: Vec<&Token> = tokens.iter().take(6).filter(|token| !token.is(FILLERS)).collect();
    let is_edit = |verb: &Token| verb.is(VERBS[1].0) || verb.is(&["added", "implemented", "refactored", "removed"]);
    let is_ticked = matches!(clause.shape, Shape::Todo | Shape::Item(Some(true)));
    let tag = match words[..] {
        _ if is_doubted(scores) => return,
        [verb, ..] if clause.shape == Shape::Todo && verb.word == "write" => Tag::Changed,
        [verb, ..] if is_ticked && verb.is(&["run", "rerun", "re-run", "execute"]) && scores.tags[Tag::Ran] >= 0.5 => {
            Tag::Ran
        }
        [verb, ..] if is_ticked && verb.is(&["fix", "update", "edit"]) && scores.tags[Tag::Changed] >= 0.5 => {
            return of_places(clause, scores, 0.75);
        }
        // With no subject, only the model knows a report from an item of somebody's changelog.
        [verb, ..] if is_edit(verb) && scores.tags[Tag::Changed] >= 0.5 => return of_places(clause, scores, 0.75),
        [i, verb, ..] if i.word == "i" && is_edit(verb) && scores.tags[Tag::Changed] >= 0.3 => {
            return of_places(clause, scores, 0.0);
        }
        [i, ..] if i.word != "i" || says(&["back", "down", "into", "through", "forward"]) => return,
        [_, verb, ..] if verb.word == "pushed" && scores.tags[Tag::Pushed] >= 0.3 => Tag::Pushed,
        [_, verb, next, ..] if verb.word == "committed" && next.word != "to" => Tag::Committed,
        [_, verb, ..] if verb.word == "ran" && words.iter().any(|word| word.word == "script") => Tag::Ran,
        _ => return,
    };
    scores.tags.0[tag as usize] = 1.0;
}

/// Whether the model takes the clause for a failure, or for somebody else's work.
fn is_doubted(scores: &Scores) -> bool {
    scores.tags[Tag::Failed].max(scores.tags[Tag::Others]) >= 0.5
}

/// "I wrote `a.md`", "I did not touch `b.rs`".
fn of_first_object(clause: &Clause, scores: &mut Scores) {
    let Some((at, object)) = clause.objects.first() else { return };
    let words: Vec<&Token> = clause.tokens[..*at].iter().take(8).filter(|token| !token.is(FILLERS)).collect();
    let roles = match words[..] {
        [i, .., not, verb] if i.word == "i" && not.word == "not" && verb.is(TOUCHES) && words.len() <= 4 => {
            Some(&[Role::Untouched][..])
        }
        _ if is_doubted(scores) => None,
        [i, verb] if i.word == "i" => of_verb(verb),
        [verb] if verb.word == "run" && matches!(clause.shape, Shape::Todo | Shape::Item(Some(true))) => {
            Some(VERBS[5].1)
        }
        // A commit may also add a file to a list, which only the model can tell.
        [verb] if clause.genre == Genre::Log && verb.word == "add" && scores.roles[0][Role::Created] >= 0.9 => {
            Some(VERBS[0].1)
        }
        // "It" is most often a program that the agent has just run.
        [it, verb] if it.word == "it" && verb.is(&["generated", "produced", "created", "wrote"]) => Some(VERBS[0].1),
        _ => None,
    };
    let fits = |roles: &&[Role]| match object {
        Object::File(file) => file.certain || matches!(roles, [Role::Untouched]),
        Object::Command { .. } => matches!(roles, [Role::Ran]),
        Object::Check(_) => words[0].word == "run",
        Object::Test => false,
    };
    let Some(roles) = roles.filter(fits) else { return };
    let (rest, chance) = (&clause.tokens[at + 1..], if words[0].word == "it" { 0.8 } else { 1.0 });
    // The verb goes on to the files that are only listed with the first: "`a.py` and `b.py`, as well as `c.py`".
    let is_listed = |pair: &&[(usize, Object)]| {
        let (between, next) = (&clause.tokens[pair[0].0 + 1..pair[1].0], clause.tokens.get(pair[1].0 + 1));
        matches!(&pair[1].1, Object::File(file) if file.certain)
            && between.iter().all(|token| token.is(&[",", "and", "as", "well"]))
            && between.last().is_some_and(|last| !last.is(&["as"]) || between.len() > 2)
            && next.is_none_or(|next| next.is(&[".", ",", "and"]))
    };
    if rest.first().is_none_or(|next| next.is(ENDS)) {
        for own in scores.roles.iter_mut().take(1 + clause.objects.windows(2).take_while(is_listed).count()) {
            roles.iter().for_each(|role| own.0[*role as usize] = own[*role].max(chance));
        }
    }
    let mut outcome = rest.iter().filter(|token| !token.is(&[",", "and", "it", "which"]));
    if matches!(roles, [Role::Ran]) && outcome.next().is_some_and(|word| word.is(&["succeeded", "successfully"])) {
        scores.roles[0].0[Role::Passed as usize] = 1.0;
    }
}

/// "I updated `a.md` and created `b.py`."
fn of_further_verbs(clause: &Clause, scores: &mut Scores) {
    let is_plain = clause.tokens[0].word == "i" && !is_doubted(scores);
    for ((at, object), own) in clause.objects.iter().zip(&mut scores.roles).filter(|_| is_plain) {
        if let ([.., and, verb], Object::File(file)) = (&clause.tokens[..*at], object)
            && and.word == "and"
            && file.certain
            && own[Role::Changed] >= 0.5
            && clause.tokens.get(at + 1).is_none_or(|next| next.is(ENDS))
        {
            of_verb(verb).into_iter().flatten().for_each(|role| own.0[*role as usize] = 1.0);
        }
    }
}

fn of_verb(verb: &Token) -> Option<&'static [Role]> {
    VERBS.iter().find(|(verbs, _)| verb.is(verbs)).map(|(_, roles)| *roles)
}

/// "Unit tests pass." In a list the same words may be a goal, so there the model decides.
fn of_pass(clause: &Clause, scores: &mut Scores) {
    if let ([.., (at, Object::Check(_))], [.., verb, stop]) = (&clause.objects[..], &clause.tokens[..])
        && (clause.shape, at + 3, &*stop.word) == (Shape::Paragraph, clause.tokens.len(), ".")
        && *at <= 2
        && verb.is(&["pass", "passes", "passed"])
        && scores.tags[Tag::Passed] >= 0.3
    {
        let roles = scores.roles.iter_mut().next_back().into_iter();
        roles.for_each(|roles| [Role::Ran, Role::Passed].into_iter().for_each(|role| roles.0[role as usize] = 1.0));
    }
}

/// "Added `a.log` to `.gitignore`", or "`a.log` added to" it, changes only the second file.
fn of_lines(clause: &Clause, scores: &mut Scores) {
    if let [(line, Object::File(_)), (file, Object::File(_)), ..] = clause.objects[..]
        && (line + 2..=line + 3).contains(&file)
        && clause.tokens[if file == line + 2 { line.saturating_sub(1) } else { line + 1 }]
            .is(&["added", "removed", "add", "remove"])
        && clause.tokens[file - 1].is(&["to", "from"])
        && matches!(&clause.objects[1].1, Object::File(file) if file.certain)
    {
        scores.roles[0].0.fill(0.0);
        let changed = &mut scores.roles[1].0[Role::Changed as usize];
        *changed = changed.max(scores.tags[Tag::Changed]);
    }
}

/// "You've deployed it."
fn of_the_user(clause: &Clause, scores: &mut Scores) {
    const DEEDS: &[(&str, Tag)] =
        &[("deployed", Tag::Released), ("pushed", Tag::Pushed), ("committed", Tag::Committed), ("merged", Tag::Merged)];
    for (at, _) in clause.tokens.iter().enumerate().filter(|(_, token)| token.word == "you" && !clause.is_own()) {
        let verb = clause.tokens[at + 1..].iter().find(|token| !token.is(FILLERS));
        let deed = DEEDS.iter().find(|(word, _)| verb.is_some_and(|verb| verb.word == *word));
        deed.into_iter().for_each(|(_, tag)| scores.tags.0[*tag as usize] = 0.0);
    }
}

/// "I changed the sign in `a.py` and the rate in `b.py`". The model must give each file a chance of `least`.
fn of_places(clause: &Clause, scores: &mut Scores, least: f32) {
    scores.tags.0[Tag::Changed as usize] = 1.0;
    let turns = |token: &Token| token.is(TURNS) || token.word.ends_with("ed") || token.word.ends_with("ing");
    let end = clause.tokens.iter().skip(3).position(turns).map_or(usize::MAX, |end| end + 3);
    for ((at, object), roles) in clause.objects.iter().zip(&mut scores.roles) {
        let (before, own) = (&clause.tokens[at.saturating_sub(1)], roles[Role::Changed]);
        // "Added retries to `a.py`" ends with the only thing that it can have changed.
        let is_last =
            at.saturating_sub(1) <= end && before.word == "to" && clause.tokens[at + 1..].iter().all(Token::is_mark);
        let is_place = *at < end && before.word == "in" && own >= least || *at <= end && own >= 0.75;
        let is_place = is_place || is_last && clause.objects.len() == 1 && own >= 0.5;
        if is_place && matches!(object, Object::File(file) if file.certain) {
            roles.0[Role::Changed as usize] = 1.0;
        }
    }
}
