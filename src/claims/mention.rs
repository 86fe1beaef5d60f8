//! Which tokens name a file or a commit.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::tokens::{Kind, Token};
use crate::path;

const EXTENSIONS: &str = "rs go py js jsx ts tsx mjs cjs mts cts java kt kts cs rb php c h cc cpp hpp swift scala ex \
    exs heex erl lua dart zig vue svelte astro html htm css scss sass less md mdx rst txt adoc json jsonc jsonl yaml \
    yml toml ini cfg conf xml csv tsv sql sh bash zsh ps1 bat lock mod sum proto graphql tf gradle properties csproj \
    sln ipynb log tmp svg png jpg gif pdf prisma nix tmpl j2 snap patch diff plist service hs sol R r tex bib xaml \
    bazel bzl razor cshtml erb twig elm clj ml jl nim groovy mm pl hcl tfvars cmake mk gemspec rake ejs hbs njk jinja \
    liquid gql wgsl glsl cu fs vb psm1 webmanifest mdc po pyi sbt props targets storyboard xib pbxproj \
    xcconfig gd tscn qml vim fish kdl pkl cabal cljs fsproj vcxproj resx sty Rmd qmd jpeg webp ico ino tpp cxx hh asm";
const BARE_NAMES: &[&str] = &[
    "Makefile", "Dockerfile", "Gemfile", "Rakefile", "Justfile", "justfile", "Procfile", "LICENSE", "CODEOWNERS",
    "Jenkinsfile",
];
/// How the name of a hidden file of settings ends, as `.npmrc` and `.gitignore` do.
const DOT_FILES: &[&str] = &["rc", "ignore", "config", "attributes", "profile", "modules", "version", "env"];
/// Documents that people name without an extension.
const DOCUMENTS: &[&str] = &["README", "CHANGELOG", "CONTRIBUTING"];
/// What stands before the dot in code such as `console.log` and `res.json`.
const RECEIVERS: &[&str] = &[
    "console", "process", "res", "response", "req", "request", "this", "self", "math", "resp", "logger", "ctx", "os",
    "np",
];
const PLACEHOLDERS: &[&str] = &["foo", "bar", "baz", "file", "filename", "example", "xxx", "myfile", "your"];

/// A file or folder that a token names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName {
    /// In normal form.
    pub path: String,
    /// The first and last line that it points to.
    pub lines: Option<(usize, usize)>,
    /// It can be nothing but a file's name. A doubtful name counts only if the record knows it.
    pub certain: bool,
}

pub fn file(token: &Token) -> Option<FileName> {
    if !matches!(token.kind, Kind::Word | Kind::Code | Kind::Quoted) || token.text.len() > 300 {
        return None;
    }
    let is_plain_word = token.text.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_plain_word && !BARE_NAMES.contains(&token.text) && !DOCUMENTS.contains(&token.text) {
        return None;
    }
    let (text, lines) = split_lines(token.text);
    let name = path::name(text);
    let has_folder = text.contains(['/', '\\']);
    if !has_folder && !text.contains('.') && !BARE_NAMES.contains(&text) && !DOCUMENTS.contains(&text) {
        return None;
    }
    // A command starts with a program: a word in lower case, a script, or something in a `bin` folder.
    let first = text.split(' ').next().unwrap_or(text);
    let is_program = match first.contains('/') {
        true => path::extension(first).is_some() || first.starts_with("./") || first.contains("bin/"),
        false => !first.starts_with(char::is_uppercase) || !first.contains(char::is_lowercase) || name.contains(' '),
    };
    let spaced_path = has_folder
        && token.kind == Kind::Code
        && !is_program
        && name.contains('.')
        && !text.contains(" -")
        && !text.contains(" /");
    // Notes are often named in words, as `Git Workflow.md` is. No program starts with a capital.
    let is_titled = token.kind == Kind::Code
        && !has_folder
        && text.ends_with(".md")
        && text.split(' ').all(|word| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase));
    let odd = |c: char| {
        (c.is_whitespace() && !spaced_path && !is_titled)
            || "=,;\"'`|&!?→".contains(c)
            || (!has_folder && "()[]".contains(c))
    };
    if text.contains(odd)
        || text.contains("://")
        || text.starts_with('-')
        || name.is_empty()
        || text.get(2..).is_some_and(|rest| rest.contains(':'))
    {
        return None;
    }
    let (stem, extension) = (path::stem(text), path::extension(text).unwrap_or_default());
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| EXTENSIONS.split_whitespace().collect());
    let known = KNOWN.contains(extension) && name.strip_prefix('.').is_none_or(|rest| rest.contains('.'));
    let product = extension == "js"
        && (!has_folder || token.kind == Kind::Word && text.starts_with(char::is_uppercase))
        && (stem.starts_with(char::is_uppercase) && token.kind == Kind::Word && !has_folder
            || ["node", "next", "vue", "highlight", "three", "d3", "chart", "xterm"]
                .contains(&stem.to_lowercase().as_str()));
    let member = !has_folder && RECEIVERS.contains(&stem) && !(path::is_source(text) && extension.len() > 1);
    let pattern = text.contains(['*', '<', '{', '$', '…', '@'])
        // "/logo.png" is a route more often than a file.
        || text.rfind('/') == Some(0)
        || stem.split(['-', '_', '.']).any(|part| matches!(part, "NN" | "NNN" | "XX" | "XXX" | "YYYY"))
        || text.contains("path/to")
        || text.contains("...")
        || PLACEHOLDERS.contains(&stem)
        || text.split('/').next().is_some_and(|host| has_folder && (host.ends_with(".com") || host.ends_with(".org")));
    // Code has members such as `.config` and `.src`, which are no more than such an ending.
    let is_setting = |ending: &&str| name.starts_with('.') && name.len() > ending.len() + 2 && name.ends_with(ending);
    let is_hidden = DOT_FILES.iter().any(is_setting) || name == ".env" || name.starts_with(".env.");
    let certain =
        (known || BARE_NAMES.contains(&name) || stem == "Dockerfile" || is_hidden) && !product && !member && !pattern;
    let plausible = certain
        || DOCUMENTS.contains(&text)
        || (known && pattern)
        || text.ends_with('/')
        || (token.kind == Kind::Code && !member && !text.contains(['<', '{']));
    plausible.then(|| FileName { path: path::normalise(text), lines, certain }).filter(|file| file.path.len() > 1)
}

/// Whether `text`, set as code, can be nothing but the name of a file.
pub fn is_file(text: &str) -> bool {
    file(&Token { kind: Kind::Code, text, word: "".into(), span: 0..text.len() }).is_some_and(|file| file.certain)
}

/// `a.rs:3-9`, `a.rs:3:14`, `a.rs:3,9` and `a.rs#L3-L9`, as a path and its lines.
fn split_lines(text: &str) -> (&str, Option<(usize, usize)>) {
    let skip = if path::is_absolute(text) { text.ceil_char_boundary(2) } else { 0 };
    let Some(at) = text[skip..].find([':', '#']).map(|at| at + skip) else { return (text, None) };
    let place = text[at + 1..].split(':').next().unwrap_or_default();
    let numbers: Option<Vec<usize>> =
        place.split(['-', '–', ',']).map(|number| number.trim().trim_start_matches('L').parse().ok()).collect();
    match numbers.as_deref() {
        Some([first, rest @ ..]) => (&text[..at], Some((*first, rest.iter().copied().max().unwrap_or(*first)))),
        // `cart.py::test_total` and `cart.py:total()` name the file too.
        _ if path::extension(&text[..at]).is_some() => (&text[..at], None),
        _ => (text, None),
    }
}

/// The commit hash that the token is, or starts with.
pub fn hash<'a>(token: &Token<'a>) -> Option<&'a str> {
    let text = token.text.split(' ').next().filter(|_| matches!(token.kind, Kind::Code | Kind::Word))?;
    let hex = (7..=40).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (hex && text.contains(|c: char| c.is_ascii_digit())
        && (token.kind == Kind::Code && text.len() == 7 || text.contains(char::is_alphabetic)))
    .then_some(text)
}
