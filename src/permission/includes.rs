//! `{file:PATH}`, which Kilo replaces by the text of that file.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{Fault, Value};

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$?\{file:([^}]+)\}").expect("the pattern is valid"));

/// Each path that `text` includes.
pub fn named(text: &str) -> impl Iterator<Item = &str> {
    let live = INCLUDE.captures_iter(text).filter(|found| !found[0].starts_with('$'));
    live.filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Each path that `text`, a part of `file`, includes and that is not there. One in a home or from the root may be
/// there on the machine that Kilo runs on.
pub fn absent<'a>(file: &Path, text: &'a str) -> Vec<&'a str> {
    let is_absent =
        |path: &&str| !path.starts_with('~') && !crate::path::is_absolute(path) && !file.with_file_name(path).exists();
    named(text).filter(is_absent).collect()
}

/// Refuses a configuration with a template or a prompt that is not there. Other files that it includes, such as
/// keys, are often kept out of a checkout on purpose.
pub fn check(settings: &Value) -> Result<(), Fault> {
    let holders = [("command", "template"), ("agent", "prompt"), ("mode", "prompt")].into_iter();
    let mut texts = holders
        .flat_map(|(holder, key)| settings.get(holder).entries().iter().filter_map(|each| each.value.entry(key)));
    texts.try_for_each(|entry| {
        let source = &entry.place.source;
        match absent(&source.path, entry.value.text().unwrap_or_default()).first().filter(|_| source.in_project) {
            Some(path) => Err(entry.head().fault(format!("it includes {path}, which does not exist"))),
            None => Ok(()),
        }
    })
}
