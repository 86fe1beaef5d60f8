//! Changing a file's content, and nothing else about it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::inputs::identity;

/// Gives `file` this content, in one step where it can, so that a reader never sees half of it. Its mode and its
/// links are kept.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    if is_stream(file) {
        return File::options().append(true).open(file)?.write_all(content);
    }
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    // A new file under this name would part it from its other names, or from a target that is yet to be made.
    if is_linked(&file) {
        return fs::write(file, content);
    }
    let folder = file.parent().unwrap_or(&file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".sayso").make_in(folder, |path| File::create_new(path))?;
    file.metadata().map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}

/// Whether `file` is a device, a pipe, or a file that the shell has opened for this process.
pub fn is_stream(file: &Path) -> bool {
    let is_standard = ["/dev/stdout", "/dev/stderr"].iter().any(|name| identity(Path::new(name)) == identity(file));
    let is_descriptor = file.starts_with("/dev/fd") || file.starts_with("/proc/self/fd");
    file.metadata().is_ok_and(|found| !found.is_file() || is_standard || is_descriptor)
}

/// Whether `file` is a symbolic link, or one of several names of a file.
pub fn is_linked(file: &Path) -> bool {
    #[cfg(unix)]
    if file.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::nlink(&found) > 1) {
        return true;
    }
    file.is_symlink()
}
