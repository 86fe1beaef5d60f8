//! What a shell step does to files.

use super::files::{Change, ChangeKind, Content};
use crate::path;
use crate::session::Op;
use crate::shell::Effect;
use crate::shell::{Outcome, Role, Step};
use crate::text::holds_any;
use crate::trace::patch;

const SHOWS_FILES: &[&str] = &[
    "cat", "head", "tail", "sed", "nl", "awk", "grep", "rg", "less", "bat", "jq", "yq", "diff", "get-content", "type",
    "select-string",
];
/// What source text calls when it changes files or starts other programs.
const WRITES: &[&str] = &[
    "write_text", "write_bytes", ".write(", "writeFile", "appendFile", "WriteFile", "createWriteStream", "writelines",
    "\"w\"", "'w'", "\"wb\"", "'wb'", "\"a\"", "'a'", "unlink", "os.remove", "rename", "shutil", "rmSync", "copyFile",
    "to_csv", ".save", "dump(", "File.write", "file_put_contents", "os.Create", "fs::write", "File::create", "inplace",
];
const RUNS: &[&str] = &["subprocess", "os.system", "child_process", "execSync", "exec.Command", "system("];
/// Ways to come by a path without spelling it out, and things done to files found so.
const FINDS: &[&str] = &["glob", "walk", "listdir", "iterdir", "readdir", "argv"];
const REWRITES: &[&str] =
    &[".replace(", ".replaceAll(", ".sub(", ".subn(", "gsub", "rename", "unlink", "remove(", "shutil"];

/// The files whose content `step` shows.
pub fn reads(step: &Step) -> Vec<String> {
    let shows = SHOWS_FILES.contains(&step.program().to_ascii_lowercase().as_str())
        || (step.program() == "git"
            && step.operands().first().is_some_and(|verb| ["show", "diff", "blame"].contains(verb)));
    let operands = if shows && !step.outcome.never_ran() { step.operands() } else { Vec::new() };
    operands
        .into_iter()
        .filter(|word| !word.contains(' '))
        .map(|word| {
            path::resolve(
                &step.cwd,
                word.rsplit_once(':').filter(|_| step.program() == "git").map_or(word, |(_, file)| file),
            )
        })
        .collect()
}

/// The changes that `step` attempts by redirection or by being a file tool.
pub fn changes(at: usize, step: &Step) -> Vec<Change> {
    let change =
        |file: &str, kind: ChangeKind| Change::new(at, path::resolve(&step.cwd, file), kind, step.outcome.effect());
    let written = |file: &str, append: bool| {
        let content = match (step.program(), &step.input) {
            ("cat" | "tee", Some(text)) if !append && !text.contains(['$', '`', '\\']) => Content::Whole(text.clone()),
            (_, Some(text)) => Content::Hint(text.clone()),
            _ => Content::Hint(step.line()),
        };
        Change { content, ..change(file, if append { ChangeKind::Modified } else { ChangeKind::Written }) }
    };
    let mut changes: Vec<Change> = step.outputs.iter().map(|(file, append)| written(file, *append)).collect();
    if step.outcome == Outcome::Failed && step.role() != Role::Look {
        // The shell opens the file before the program has a chance to fail.
        changes.iter_mut().for_each(|change| change.effect = Effect::Uncertain);
    }
    if step.is_dry() {
        return changes;
    }
    // PowerShell lists files with commas.
    let mut operands: Vec<&str> = step.operands().into_iter().map(|word| word.trim_end_matches(',')).collect();
    let mut program = step.program().to_ascii_lowercase();
    if program == "git" && matches!(operands.first(), Some(&("mv" | "rm"))) {
        program = operands.remove(0).to_owned();
    } else if step.role() != Role::FileTool {
        return changes;
    }
    let is_folder =
        |file: &str| path::extension(file).is_none() || path::name(file).starts_with('.') || file.ends_with('/');
    match program.as_str() {
        "rm" if step.has(&["--cached"]) => changes
            .extend(operands.iter().map(|file| Change { tree: is_folder(file), ..change(file, ChangeKind::Restored) })),
        "rm" | "rmdir" | "unlink" | "trash" | "del" | "remove-item" => {
            changes.extend(
                operands.iter().map(|file| Change { tree: is_folder(file), ..change(file, ChangeKind::Deleted) }),
            );
        }
        "mv" | "cp" | "ln" | "install" | "move" | "copy" | "ren" | "move-item" | "copy-item" | "rename-item" => {
            let Some((target, sources)) = operands.split_last() else { return changes };
            for source in sources {
                let into = sources.len() > 1
                    || target.ends_with(['/', '\\'])
                    || *target == "."
                    || source.contains('*')
                    || (is_folder(target) && !is_folder(source) && !target.starts_with('.'));
                let target = if into { format!("{target}/{}", path::name(source)) } else { (*target).to_owned() };
                let (from, to) = (change(source, ChangeKind::Deleted), change(&target, ChangeKind::Written));
                let moves = program.starts_with(['m', 'r']);
                changes.extend(moves.then(|| Change {
                    tree: is_folder(source),
                    moved: Some(to.path.clone()),
                    ..from.clone()
                }));
                changes.push(Change {
                    tree: is_folder(source),
                    moved: moves.then_some(from.path),
                    content: Content::Hint(step.line()),
                    ..to
                });
            }
        }
        "tee" => changes.extend(operands.iter().map(|file| written(file, step.has(&["-a", "--append"])))),
        "mkdir" => changes.extend(operands.iter().map(|folder| change(folder, ChangeKind::Folder))),
        "chmod" => changes
            .extend(operands.iter().skip(usize::from(!step.has(&["+x"]))).map(|file| change(file, ChangeKind::Mode))),
        "curl" => changes.extend(
            step.values(&["-o", "--output"]).filter(|file| !file.starts_with("/dev/")).map(|file| written(file, false)),
        ),
        "new-item" if operands.iter().any(|word| word.eq_ignore_ascii_case("directory")) => {
            let folders = operands.iter().filter(|word| !word.eq_ignore_ascii_case("directory"));
            changes.extend(folders.flat_map(|list| list.split(',')).map(|folder| change(folder, ChangeKind::Folder)));
        }
        "set-content" | "add-content" | "out-file" | "new-item" => {
            changes.extend(
                step.values(&["-Path", "-LiteralPath", "-FilePath"])
                    .next()
                    .or(operands.first().copied())
                    .map(|file| written(file, true)),
            );
        }
        "apply_patch" => {
            for edit in patch::edits(step.input.as_deref().or(operands.first().copied()).unwrap_or_default()) {
                let gone = matches!(edit.op, Op::Delete | Op::MoveTo(_));
                changes.push(Change {
                    content: Content::Hint(edit.added),
                    ..change(&edit.path, if gone { ChangeKind::Deleted } else { ChangeKind::Modified })
                });
                if let Op::MoveTo(target) = edit.op {
                    changes.push(change(&target, ChangeKind::Written));
                }
            }
        }
        _ => {
            // An in-place editor's first operand is its program.
            let scripts: Vec<&str> = step.values(&["-e", "-pe", "-E"]).collect();
            let skipped = usize::from(scripts.is_empty() && program != "touch");
            let files = operands.iter().filter(|word| !word.is_empty() && !scripts.contains(word)).skip(skipped);
            changes.extend(files.map(|file| written(file, true)));
        }
    }
    changes
}

/// What the source of a script shows about its reach.
pub struct Source<'a> {
    /// The file names that it spells out, if it writes at all.
    pub files: Vec<&'a str>,
    /// It may change files that it does not spell out.
    pub roams: bool,
    pub rewrites: bool,
    pub runs_commands: bool,
}

impl<'a> Source<'a> {
    pub fn of(text: &'a str, is_shell: bool) -> Self {
        let runs_commands = is_shell || holds_any(text, RUNS);
        if !holds_any(text, WRITES) {
            return Self { files: Vec::new(), roams: runs_commands, rewrites: false, runs_commands };
        }
        let is_file = |word: &&str| {
            word.len() < 200
                && !word.contains(|c: char| c.is_whitespace() || "(){}<>=,;:\\".contains(c))
                && path::extension(word).is_some_and(|extension| {
                    (1..=10).contains(&extension.len()) && extension.starts_with(char::is_alphabetic)
                })
        };
        // Splitting at every quote puts each literal in a piece of its own.
        let files: Vec<&str> = text.split(['"', '\'', '`']).filter(is_file).take(200).collect();
        let builds_names = text.split(['"', '\'', '`']).any(|piece| {
            !piece.contains(char::is_whitespace)
                && piece.contains("}.")
                && path::extension(piece).is_some_and(|extension| extension.chars().all(char::is_alphanumeric))
        });
        let rewrites = holds_any(text, REWRITES);
        Self {
            rewrites,
            roams: runs_commands || files.is_empty() || builds_names || (holds_any(text, FINDS) && rewrites),
            files,
            runs_commands,
        }
    }
}
