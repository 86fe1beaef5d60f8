//! Knowing a check by its command.

use super::Kinds;
use crate::path;
use crate::shell::{Role, Step};
use crate::text::is_among;

const TESTS: &[&str] = &[
    "pytest", "py.test", "unittest", "nose2", "jest", "vitest", "mocha", "ava", "jasmine", "karma", "rspec", "phpunit",
    "pest", "ctest", "gotestsum", "bats", "cypress", "behave", "cucumber", "ginkgo", "doctest",
];
const LINTERS: &[&str] = &[
    "eslint", "oxlint", "flake8", "pylint", "rubocop", "standardrb", "golangci-lint", "staticcheck", "shellcheck",
    "phpcs", "phpstan", "psalm", "stylelint", "markdownlint", "markdownlint-cli2", "yamllint", "actionlint",
    "hadolint", "swiftlint", "ktlint", "knip", "bandit", "revive", "ultracite",
];
const TYPE_CHECKERS: &[&str] =
    &["tsc", "vue-tsc", "tsgo", "mypy", "pyright", "basedpyright", "svelte-check", "ty", "srb"];
const FORMATTERS: &[&str] = &[
    "prettier", "black", "isort", "gofmt", "gofumpt", "goimports", "rustfmt", "clang-format", "shfmt", "dprint",
    "php-cs-fixer", "oxfmt", "pint",
];
const COMPILERS: &[&str] = &[
    "gcc", "g++", "cc", "clang", "clang++", "rustc", "javac", "kotlinc", "webpack", "esbuild", "rollup", "tsup",
    "ninja", "msbuild", "py_compile", "compileall",
];
/// Programs whose subcommand says which check they run.
const SUITES: &[&str] = &[
    "cargo", "go", "dotnet", "mvn", "mvnw", "gradle", "gradlew", "mix", "swift", "zig", "flutter", "dart", "bazel",
    "sbt", "xcodebuild", "cmake", "next", "vite", "astro", "nuxt", "ng", "playwright", "rails", "ruff", "biome",
    "docker", "terraform", "stack", "cabal", "hugo", "mkdocs", "wasm-pack",
];
/// Tools that print nothing when all is well.
const SILENT: &[&str] = &[
    "go", "tsc", "vue-tsc", "eslint", "flake8", "gofmt", "staticcheck", "golangci-lint", "shellcheck", "javac", "gcc",
    "rustc", "py_compile", "git", "phpcs",
];
const FILTERS: &[&str] = &[
    "-k", "-run", "-t", "--testNamePattern", "--grep", "-g", "--filter", "--tests", "-Dtest", "--test", "-e",
    "--example", "--lf", "--name", "-n", "--test-name-pattern",
];
const ALL_ROUND: &[&str] = &[
    "check", "checks", "ci", "verify", "validate", "all", "precommit", "prepush", "quality", "qa", "preflight", "gate",
    "gates",
];

/// What a command's name says about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Named {
    pub kinds: Kinds,
    pub may_cover: Kinds,
    pub narrow: bool,
    pub fixes: bool,
    pub silent: bool,
}

impl Named {
    pub fn reach(&self) -> Kinds {
        self.kinds.with(self.may_cover)
    }
}

pub fn named(step: &Step) -> Option<Named> {
    if step.declared != Kinds::NONE {
        return Some(Named { kinds: step.declared, ..Named::default() });
    }
    if step.has(&["--version", "--help", "-h", "--list", "--init", "-list"]) {
        return None;
    }
    let (program, operands) = (step.program(), step.operands());
    let first = operands.first().copied().unwrap_or_default();
    let all_round = Named { may_cover: Kinds::LOCAL, ..Named::default() };
    let of = |kinds: Kinds| Named { kinds, ..Named::default() };
    let mut named = match program {
        _ if step.unparsed => of(step.words.iter().take(60).fold(Kinds::NONE, |kinds, word| kinds.with(tool(word)))),
        _ if tool(program) != Kinds::NONE => of(tool(program)),
        "pre-commit" | "lefthook" | "prek" | "tox" | "nox" | "lint-staged" if first != "install" => all_round,
        "gh" | "glab" if matches!((first, operands.get(1)), ("run" | "ci", _) | ("pr", Some(&"checks"))) => {
            of(Kinds::CI)
        }
        "git" if first == "diff" && step.has(&["--check"]) => of(Kinds::FORMAT),
        "node" | "tsx" if step.has(&["--test"]) => of(Kinds::TEST),
        "node" | "php" | "ruby" | "bash" | "sh"
            if matches!(step.arguments().first().map(String::as_str), Some("--check" | "-l" | "-n" | "-c")) =>
        {
            of(Kinds::BUILD.with(Kinds::LINT))
        }
        "cargo" if first == "check" => of(Kinds::BUILD.with(Kinds::TYPES)),
        "zig" if operands.starts_with(&["build", "test"]) => of(Kinds::TEST),
        "cargo" if step.has(&["--no-run"]) => of(Kinds::BUILD),
        "astro" if first == "check" => of(Kinds::TYPES),
        "dart" | "flutter" if first == "analyze" => of(Kinds::LINT.with(Kinds::TYPES)),
        "ruff" | "biome" if first != "format" => Named { may_cover: Kinds::FORMAT, ..of(Kinds::LINT) },
        "docker" | "podman" | "docker-compose" | "kubectl" | "ssh"
            if operands.iter().any(|word| matches!(*word, "run" | "exec")) || program == "ssh" =>
        {
            of(operands
                .iter()
                .skip(2)
                .flat_map(|word| word.split(' '))
                .fold(Kinds::NONE, |kinds, word| kinds.with(if word == "test" { Kinds::TEST } else { tool(word) })))
        }
        "mvn" | "mvnw" | "gradle" | "gradlew" => {
            let packages =
                operands.iter().any(|word| matches!(*word, "package" | "install" | "verify" | "build" | "check"));
            let kinds = operands.iter().fold(Kinds::NONE, |kinds, word| kinds.with(in_words(word)));
            if packages { Named { may_cover: Kinds::LOCAL, ..of(kinds.with(Kinds::BUILD)) } } else { of(kinds) }
        }
        "mix" if ALL_ROUND.contains(&first) => all_round,
        _ if SUITES.contains(&program) => of(if step.has(&["--build"]) { Kinds::BUILD } else { in_words(first) }),
        _ => match step.role() {
            Role::Tasks(tasks) if tasks.is_empty() && program == "make" => Named { kinds: Kinds::BUILD, ..all_round },
            Role::Tasks(tasks) => {
                let tasks = &tasks[..if matches!(program, "make" | "turbo" | "mise" | "just" | "nx" | "yarn") {
                    tasks.len()
                } else {
                    tasks.len().min(1)
                }];
                by_name(&tasks.iter().filter(|task| !task.contains(['/', '.'])).copied().collect::<Vec<_>>().join(" "))
            }
            Role::Script(script)
                if operands.contains(&"test") && matches!(path::name(script), "manage.py" | "artisan" | "setup.py") =>
            {
                of(Kinds::TEST)
            }
            // A script's name is only a hint: `test_api.py` may be a throwaway probe.
            Role::Script(script) => {
                Named { may_cover: by_name(path::stem(script)).reach(), narrow: true, ..Named::default() }
            }
            Role::Other if matches!(first, "test" | "build" | "lint" | "typecheck" | "compile" | "fmt" | "format") => {
                of(in_words(first))
            }
            _ => return None,
        },
    };
    let looks_only = step
        .has(&["--check", "-l", "-d", "-c", "--diff", "--verify-no-changes", "--dry-run", "--list-different"])
        || operands.iter().any(|word| word.contains("check"));
    named.fixes = step.has(&["--fix", "--write", "--apply", "--autocorrect", "-u", "--update-snapshots"])
        || (named.kinds == Kinds::FORMAT && (!looks_only || step.has(&["-w"])))
        || (program == "rubocop" && step.has(&["-a", "-A"]))
        || operands.iter().take(2).any(|word| word.split([':', '-']).any(|part| part == "fix"));
    named.narrow |= named.kinds.has(Kinds::TEST) && is_narrow(step, &operands);
    named.silent = SILENT.contains(&program) && named.kinds != Kinds::TEST;
    // A linter's dry run is its check, since all that it leaves out is the fixing.
    let is_idle = step.is_dry() && !named.kinds.has(Kinds::LINT.with(Kinds::FORMAT));
    (named.reach() != Kinds::NONE && !is_idle).then_some(named)
}

fn by_name(name: &str) -> Named {
    let kinds = in_words(name);
    let all_round =
        kinds == Kinds::NONE && name.split(|c: char| !c.is_alphanumeric()).any(|word| ALL_ROUND.contains(&word));
    // A project's lint task often checks formatting and types too, and its test task may do anything.
    let may_cover = match kinds {
        _ if all_round || name.ends_with(":ci") => Kinds::LOCAL,
        Kinds::LINT => Kinds::FORMAT.with(Kinds::TYPES),
        _ => Kinds::NONE,
    };
    Named { kinds, may_cover, ..Named::default() }
}

/// The kind of check that the program `name` is.
pub fn tool(name: &str) -> Kinds {
    match name {
        _ if is_among(name, TESTS) => Kinds::TEST,
        _ if is_among(name, LINTERS) => Kinds::LINT,
        _ if is_among(name, TYPE_CHECKERS) => Kinds::TYPES,
        _ if is_among(name, FORMATTERS) => Kinds::FORMAT,
        _ if is_among(name, COMPILERS) => Kinds::BUILD,
        _ if name.len() > 5 && name.ends_with("lint") && !name.contains(['.', '/']) => Kinds::LINT,
        _ => Kinds::NONE,
    }
}

/// The kinds of check that a task's name, or a line about it, speaks of.
pub fn in_words(text: &str) -> Kinds {
    let kind = |word: &str| match word {
        "test" | "tests" | "t" | "e2e" | "spec" | "specs" | "coverage" | "nextest" | "unit" | "integration"
        | "smoke" => Kinds::TEST,
        "build" | "compile" | "assemble" | "classes" => Kinds::BUILD,
        "lint" | "clippy" | "vet" | "credo" | "checkstyle" | "biome" | "ruff" => Kinds::LINT,
        "typecheck" | "types" | "type" | "dialyzer" => Kinds::TYPES,
        "fmt" | "format" => Kinds::FORMAT,
        other => tool(other),
    };
    // Gradle writes its tasks as `testDebugUnitTest`.
    crate::text::spaced(text)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .fold(Kinds::NONE, |kinds, word| kinds.with(kind(word)))
}

/// Whether the command picks out some tests by name, or one package of several.
pub fn picks_out(step: &Step) -> bool {
    match step.program() {
        "cargo" => step.has(&["-p", "--package"]) && !step.has(&["--workspace"]),
        // A filter such as `./packages/**` may take in every package.
        _ if step.values(&["--filter"]).any(|filter| filter.ends_with('*')) => false,
        _ => step.has(&["-k", "-run", "--testNamePattern", "--grep", "--filter", "--tests", "-Dtest", "--lf"]),
    }
}

/// Whether the command picks out some tests: by filter, by name or by file.
fn is_narrow(step: &Step, operands: &[&str]) -> bool {
    let whole = |word: &str| {
        matches!(
            word.trim_end_matches('/'),
            "." | "./..." | "test" | "tests" | "spec" | "run" | "discover" | "nextest" | "src"
        ) || word.parse::<f64>().is_ok()
    };
    let picks = |word: &&str| {
        !whole(word)
            && (word.contains(['/', '.', '_'])
                || word.contains("::")
                || step.program() == "cargo"
                || step.program() == "unittest")
            && !word.contains('*')
    };
    step.has(FILTERS) && step.program() != "pytest" || step.has(&["-k", "-m", "--lf"]) || operands.iter().any(picks)
}
