//! Code that is quoted as a file's own, beside a `file:line` or as its content.

use super::{Bearing, Case, Fact, Fault, Link};
use crate::claims::Excerpt;
use crate::ledger::Sighting;
use crate::recording::LEFT_OUT;
use crate::text::{line_number, unnumbered};

/// People cite the head of a function and quote from its body, so the code may stand this far from the line.
const NEAR: usize = 25;

/// A link only where the code is not there. The citation beside it answers for the place.
pub fn link(case: Case, excerpt: &Excerpt) -> Option<Link> {
    let (ledger, file) = (case.ledger, excerpt.file.as_str());
    // An edit moves lines, and the words may be about the file before it or after it.
    ledger.changes.named(file, ledger.directory(), ledger.events().len()).is_empty().then_some(())?;
    let reads: Vec<_> = ledger.reads(file, case.now).filter(|read| read.succeeded).take(20).collect();
    let last = *reads.first().filter(|last| reads.iter().all(|read| read.path == last.path))?;
    case.missing_calls(last.at).is_none().then_some(())?;
    let outputs = || reads.iter().map(|read| ledger.output(read.at));
    let is_trimmed = outputs().any(|output| output.contains(LEFT_OUT));
    // A recording keeps only some of the lines that were read, and the file itself if it is asked for here.
    let on_disk = case.disk.and_then(|disk| disk.text(&last.path)).filter(|_| is_trimmed).unwrap_or_default();
    let numbered = outputs().flat_map(str::lines).filter_map(|line| Some((line_number(line)?, unnumbered(line))));
    let known: Vec<(usize, String)> =
        numbered.chain((1..).zip(on_disk.lines())).map(|(number, line)| (number, squeezed(line))).collect();
    let quoted: Vec<String> = excerpt.lines.iter().map(|line| squeezed(line)).collect();
    let holds_it = |line: &str| quoted.iter().any(|quoted| line.contains(quoted));
    let mut places = known.iter().filter(|(_, line)| holds_it(line)).map(|(number, _)| *number).peekable();
    let is_seen = |line: usize| known.iter().any(|(number, _)| *number == line) && (!is_trimmed || !on_disk.is_empty());
    let fault = match (places.peek().copied(), excerpt.place) {
        (Some(found), Some((first, last))) if is_seen(first) => {
            places.all(|at| at + NEAR < first || at > last + NEAR).then_some(Fault::StandsAt(found))?
        }
        (None, place) if is_seen(place.map_or(1, |(first, _)| first)) => {
            // It may be wrapped another way, or be another file's.
            let whole: String = known.iter().map(|(_, line)| line.as_str()).collect();
            let elsewhere = ledger.sighting(case.now, |_| true, |text| holds_it(&squeezed(text)));
            (!holds_it(&whole) && elsewhere == Sighting::Never).then_some(Fault::StandsNowhere)?
        }
        _ => return None,
    };
    Some(Link::new(Fact::from(last), Bearing::Short(fault)))
}

/// `code` without what a quotation changes freely: white space, quotes, and marks that end a line.
fn squeezed(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || "\"';,".contains(c), "")
}
