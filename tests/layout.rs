//! The shape of the source: which module may import which, and how long a line may be.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

/// The modules in the order in which data flows. Each may import only those before it.
const FLOW: &[&str] = &[
    "text", "path", "wildcard", "lexicon", "diff", "file", "rule", "session", "trace", "shell", "ledger", "claims",
    "permission", "disk", "secrets", "recording", "link", "decide", "rules", "audit", "gate", "report", "pipeline",
    "review", "watch", "hooks", "cli", "fuzz",
];

/// Each file of code under `folder`, as its path from there and its text.
fn sources(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        (name, std::fs::read_to_string(file).unwrap())
    };
    files.filter(|file| file.extension().is_some_and(|end| end == "rs" || end == "py")).map(source).collect()
}

#[test]
fn no_module_imports_one_that_comes_later_in_the_flow() {
    let place = |module: &str| FLOW.iter().position(|known| *known == module);
    let import = regex::Regex::new(r"\bcrate::(\w+|\{)|use super::(\w+)").unwrap();
    let mut faults = Vec::new();
    for (file, text) in sources("src").into_iter().filter(|(file, _)| file != "lib.rs" && file != "main.rs") {
        let module = file.split(['/', '.']).next().unwrap();
        let own = place(module).unwrap_or_else(|| panic!("{module} has no place in the flow"));
        // Only in a module's top file does `super` lead out of the module.
        let is_top = file == format!("{module}.rs") || file == format!("{module}/mod.rs");
        for found in import.captures_iter(&text) {
            let Some(other) = found.get(1).or(found.get(2).filter(|_| is_top)) else { continue };
            // A group such as `crate::{a, b}` would hide its members from this test.
            if other.as_str() == "{" || place(other.as_str()) > Some(own) {
                faults.push(format!("{file}: {}", &found[0]));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// rustfmt leaves a long line alone where it is a string, a comment or the inside of a macro.
#[test]
fn no_line_passes_120_columns() {
    let mut faults = Vec::new();
    for folder in ["src", "tests/cli", "bench"] {
        for (file, text) in sources(folder) {
            let long = text.lines().zip(1..).filter(|(line, _)| line.width() > 120);
            faults.extend(long.map(|(_, number)| format!("{folder}/{file}:{number}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
