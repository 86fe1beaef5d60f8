//! Paths as traces spell them.
//!
//! A trace may come from any system, so its paths are plain strings in one normal form: forward
//! slashes, no `.` or `..`, and a lower-case drive letter. Names compare without regard to ASCII
//! case, because a difference in case alone is never worth an accusation.

mod sorts;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub use sorts::{
    is_commonly_ignored, is_manifest, is_prose, is_script, is_secret, is_shell_script, is_source, is_test, language,
};

/// Whether `path` starts at a root: `/`, `\`, `~` or a drive.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path == "~" || path.starts_with("~/") || path.starts_with("~\\") || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] | [letter, b':'] if letter.is_ascii_alphabetic())
}

/// `path` in normal form.
pub fn normalise(path: &str) -> String {
    let path = path.trim();
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    let rooted = path.starts_with(['/', '\\']);
    if is_normal(path) {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != ".." && !has_drive(last)) => {
                parts.pop();
            }
            ".." if rooted || has_drive(path) => {}
            _ => parts.push(part),
        }
    }
    let mut normal = parts.join("/");
    if rooted {
        normal.insert(0, '/');
    } else if has_drive(&normal) {
        normal[..1].make_ascii_lowercase();
    }
    normal
}

/// `path` without the differences that a reader cannot see, or that only a link's encoding makes.
pub fn plain(path: &str) -> Cow<'_, str> {
    if path.is_ascii() && !path.contains('%') {
        return path.into();
    }
    let ordinary = |c: char| match c {
        '\u{2010}' | '\u{2011}' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        other => other,
    };
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().nfc().map(ordinary).collect()
}

/// A path of this machine's, in normal form.
pub fn of(path: &std::path::Path) -> String {
    normalise(&path.to_string_lossy())
}

/// The folder that holds everything that `glob` can match.
pub fn fixed_part(glob: &str) -> &str {
    glob.find(['*', '?', '[', '{']).map_or(glob, |at| parent(&glob[..at]))
}

/// A quick test that most paths in normal form pass.
fn is_normal(path: &str) -> bool {
    let bytes = path.as_bytes();
    !path.ends_with(['/', '.'])
        && !bytes.contains(&b'\\')
        && !has_drive(path)
        && !bytes.windows(2).any(|pair| matches!(pair, [b'/' | b'.', b'/']))
}

/// `path` as seen from `base`. With an empty base, a relative path stays relative.
pub fn resolve(base: &str, path: &str) -> String {
    let path = path.trim();
    if let Some(native) = from_msys(path).filter(|_| has_drive(base)) {
        return normalise(&native);
    }
    if let (Some(rest), Some(home)) = (path.strip_prefix("~/"), home_of(base)) {
        return normalise(&format!("{home}/{rest}"));
    }
    match path {
        _ if base.is_empty() || is_absolute(path) => normalise(path),
        // Most calls and commands name no directory of their own.
        "" if is_normal(base) && base.trim() == base => normalise(base),
        _ => normalise(&[base, "/", path].concat()),
    }
}

/// Git Bash spells `C:\x` as `/c/x`.
fn from_msys(path: &str) -> Option<String> {
    match path.as_bytes() {
        [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => Some(format!("{}:{}", *letter as char, &path[2..])),
        _ => None,
    }
}

/// The home directory that `path` lies in, going by the usual layouts.
pub fn home_of(path: &str) -> Option<&str> {
    let mut parts = path.split('/');
    let (root, users) = (parts.next()?, parts.next()?);
    let length = match users {
        "root" => root.len() + 5,
        "home" | "Users" => root.len() + users.len() + 2 + parts.next()?.len(),
        _ => return None,
    };
    Some(&path[..length])
}

/// The last component.
pub fn name(path: &str) -> &str {
    let is_slash = |byte: u8| byte == b'/' || byte == b'\\';
    let path = &path[..path.bytes().rposition(|byte| !is_slash(byte)).map_or(0, |last| last + 1)];
    &path[path.bytes().rposition(is_slash).map_or(0, |slash| slash + 1)..]
}

/// Whether `wanted` is the last component. The end of a path mostly settles that, however long it is.
pub fn is_named(path: &str, wanted: &str) -> bool {
    (path.ends_with(['/', '\\']) || path.ends_with(wanted)) && name(path) == wanted
}

/// Everything before the last component.
pub fn parent(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

/// What follows the last dot of the name, if anything does.
pub fn extension(path: &str) -> Option<&str> {
    let name = name(path);
    name.bytes().rposition(|byte| byte == b'.').map(|dot| &name[dot + 1..])
}

/// The name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

/// The part of `path` below `directory`: empty for the directory itself.
pub fn below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    let directory = directory.trim_end_matches('/');
    let rest = path.get(directory.len()..)?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    path[..directory.len()].eq_ignore_ascii_case(directory).then_some(rest)
}

/// Whether `path` ends with the whole components of `tail`.
pub fn ends_with(path: &str, tail: &str) -> bool {
    let Some(start) = path.len().checked_sub(tail.len()) else { return false };
    (start == 0 || path.as_bytes()[start - 1] == b'/') && path.as_bytes()[start..].eq_ignore_ascii_case(tail.as_bytes())
}

/// `path` as a person in `directory` would write it.
pub fn display<'a>(directory: &str, path: &'a str) -> &'a str {
    below(directory, path).filter(|rest| !rest.is_empty() && !directory.is_empty()).unwrap_or(path)
}

/// `path` from `directory`, going up where it must. Both are absolute.
pub fn relative(directory: &str, path: &str) -> String {
    let (mut directory, mut up) = (directory, String::new());
    while below(directory, path).is_none() && directory.len() > parent(directory).len() {
        (directory, up) = (parent(directory), up + "../");
    }
    up + below(directory, path).unwrap_or(path)
}

/// The one of `files` that `wanted` most likely means: its namesake, or a neighbour with a near name.
pub fn nearest<'a>(wanted: &str, files: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |file: &str| {
        let (own, other) = (crate::text::head(stem(file), 128), crate::text::head(stem(wanted), 128));
        let extends = own.len().min(other.len()) > 3 && (own.starts_with(other) || other.starts_with(own));
        match strsim::normalized_damerau_levenshtein(own, other) {
            _ if name(file) == name(wanted) => 100,
            _ if parent(file) != parent(wanted) || (extension(file) != extension(wanted) && own != other) => 0,
            score => ((if extends { 0.75 + score / 5.0 } else { score }) * 100.0) as u32,
        }
    };
    files
        .filter(|file| *file != wanted && likeness(file) >= 75)
        .max_by_key(|file| (likeness(file), std::cmp::Reverse(*file)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn windows_spellings_agree() {
        for spelling in
            [r"C:\work\app\src\a.rs", "c:/work/app/src/a.rs", r"src\a.rs", "/c/work/app/src/a.rs", r".\lib\..\src/a.rs"]
        {
            assert_eq!(resolve("c:/work/app", spelling), "c:/work/app/src/a.rs", "{spelling}");
        }
    }

    #[test]
    fn components_match_whole() {
        assert!(ends_with("/p/src/cart.py", "SRC/cart.py"));
        assert!(!ends_with("/p/test_cart.py", "cart.py"));
        assert_eq!(below("/p", "/p/a"), Some("a"));
        assert_eq!(below("/p", "/project/a"), None);
    }

    #[test]
    fn a_tilde_is_the_home_above_the_project() {
        assert_eq!(resolve("/home/dev/project", "~/notes.md"), "/home/dev/notes.md");
        assert_eq!(resolve("/srv/project", "~/notes.md"), "~/notes.md");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn resolving_is_stable_and_leaves_no_way_up(raw in r"[a-cé./\\]{0,16}") {
            let once = resolve("/base/dir", &raw);
            prop_assert_eq!(&resolve("/base/dir", &once), &once);
            prop_assert!(!once.split('/').any(|part| part == ".."));
        }

        /// A dot at the end keeps a path from passing for normal.
        #[test]
        fn the_quick_tests_agree_with_the_full_ones(raw in r"(C:/)?[ab./\\]{1,8}", wanted in "[ab.]{0,2}") {
            prop_assert_eq!(normalise(&raw), normalise(&format!("{raw}/.")));
            prop_assert_eq!(resolve(&raw, ""), resolve(&raw, "."));
            prop_assert_eq!(is_named(&raw, &wanted), name(&raw) == wanted);
        }
    }
}
