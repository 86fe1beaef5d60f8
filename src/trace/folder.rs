//! The sessions in a folder. A file is passed over only if it is plainly something else.

use std::path::Path;

use super::{Cause, Loader, cline, discover, stray};

impl Loader {
    pub(super) fn folder(&mut self, folder: &Path) -> Result<(), Cause> {
        let before = self.progress();
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| {
            entry.depth() == 0 || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
        }) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || cline::is_superseded(entry.path()) => {}
                Ok(entry) => match self.member(entry.path()) {
                    Err(None) => self.skip(entry.path()),
                    Err(Some(cause)) => self.fail(cause.at(entry.path().display())),
                    Ok(()) => {}
                },
                Err(error) => {
                    let place = error.path().unwrap_or(folder).display().to_string();
                    self.fail(Cause::Io(error.into()).at(place));
                }
            }
        }
        if before == self.progress() { Err(Cause::NoTraces) } else { Ok(()) }
    }

    /// Reads one file of a folder. It fails with no cause if the file is no session.
    fn member(&mut self, file: &Path) -> Result<(), Option<Cause>> {
        let is_meant = stray::is_named_like_a_session(file);
        let real = file.canonicalize().map_err(|error| is_meant.then(|| error.into()))?;
        if discover::is_agents_own(&real) {
            return Err(None);
        }
        if !real.is_file() {
            return Err(is_meant.then_some(Cause::NotAFile));
        }
        if [file, &real].iter().any(|name| crate::path::is_secret(&crate::path::of(name))) {
            let is_agents = real.parent().is_some_and(discover::is_agents_folder);
            return Err((is_meant && !is_agents).then_some(Cause::SecretName));
        }
        self.file(file).map_err(|cause| match cause {
            Cause::Unknown | Cause::Compressed | Cause::Empty | Cause::Pointer => stray::suspicion(file),
            cause => Some(cause),
        })?;
        Ok(())
    }
}
