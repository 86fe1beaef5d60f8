//! Follows sessions as they run, and tells each thing as soon as it can be known.

mod alarm;
mod follower;
mod printer;
mod sources;

use std::io::Write;
use std::time::Duration;

pub use printer::{Format, Printer};
pub use sources::Sources;

use crate::pipeline::Pipeline;
use crate::report::Report;
use crate::trace::follow::Growth;
use alarm::{Alarm, Wake};
use follower::Followers;

/// The longest wait between looks. Some file systems send no events, and a store's event can come
/// before its write can be read.
const TICK: Duration = Duration::from_millis(250);
const SOON: Duration = Duration::from_millis(40);

/// Runs until a signal, the end of a pipe or the loss of its reader, and gives the report that an audit would
/// then give.
pub fn run(
    mut sources: Sources,
    pipeline: &Pipeline,
    printer: &mut Printer<impl Write>,
    is_unread: fn() -> bool,
) -> anyhow::Result<Report> {
    let mut alarm = Alarm::new(sources.pipe())?;
    let mut followers = Followers::default();
    let (mut wakes, mut is_first) = (Vec::new(), true);
    loop {
        let (mut growth, mut touched, mut is_over) = (Growth::None, Vec::new(), false);
        let was_woken = !wakes.is_empty();
        for wake in wakes {
            match wake {
                Wake::Bytes(bytes) => growth = sources.push(&bytes)?,
                Wake::Files(files) => touched.extend(files),
                Wake::Stop => is_over = true,
            }
        }
        growth = growth.max(sources.poll(&touched, &mut alarm)?);
        sources.take_notices().iter().try_for_each(|notice| printer.notice(notice))?;
        if growth == Growth::Replaced {
            printer.notice("the record was changed or replaced, so it is read again")?;
            followers = Followers::default();
        }
        if growth != Growth::None {
            printer.is_catching_up = is_first || growth == Growth::Replaced;
            followers.advance(&sources.threads(), pipeline, &mut alarm, printer)?;
        }
        followers.check_files(&touched, pipeline, printer)?;
        printer.status(&followers.totals())?;
        if is_over || is_unread() {
            break;
        }
        is_first = false;
        wakes = alarm.wait(if was_woken || followers.has_files_to_check() { SOON } else { TICK });
    }
    drop(followers);
    pipeline.report(sources.finish())
}
