//! What sort of file a path names, going by the path alone.

use super::{extension, name};

/// Whether projects usually keep this path out of git.
pub fn is_commonly_ignored(file: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "build", "dist", "target", "node_modules", "out", "tmp", "temp", "coverage", ".next", ".venv", "venv",
        "vendor", "bin", "obj", ".cache", "logs", ".git",
    ];
    file.split('/').any(|part| FOLDERS.contains(&part))
        || is_secret(file)
        || file.contains(".local")
        || matches!(extension(file), Some("log" | "tmp" | "db" | "sqlite"))
}

/// Whether this is a program's source, going by its extension.
pub fn is_source(file: &str) -> bool {
    language(file).is_some()
}

pub fn is_shell_script(file: &str) -> bool {
    matches!(extension(file), Some("sh" | "bash" | "zsh" | "ps1" | "bat"))
}

/// Whether a shell or an interpreter can run this file as it is.
pub fn is_script(file: &str) -> bool {
    is_shell_script(file)
        || matches!(
            extension(file),
            Some("py" | "js" | "mjs" | "cjs" | "ts" | "mts" | "rb" | "pl" | "php" | "exs" | "lua")
        )
}

/// The family of languages that a source file belongs to.
pub fn language(file: &str) -> Option<&'static str> {
    Some(match extension(file)? {
        "rs" => "rust",
        "go" => "go",
        "py" => "python",
        "js" | "jsx" | "ts" | "tsx" | "mjs" | "cjs" | "mts" | "vue" | "svelte" | "astro" => "javascript",
        "java" | "kt" | "scala" => "jvm",
        "cs" | "fs" => "dotnet",
        "rb" => "ruby",
        "php" => "php",
        "c" | "h" | "cc" | "cpp" | "hpp" | "swift" | "ex" | "exs" | "dart" | "zig" | "lua" | "hs" | "sol" | "R"
        | "elm" | "clj" | "ml" | "jl" | "nim" | "erl" | "proto" => "other",
        _ => return None,
    })
}

/// Whether this is a document, on which no check's result depends.
pub fn is_prose(file: &str) -> bool {
    matches!(extension(file), Some("md" | "txt"))
}

/// Whether this file holds tests, going by its path.
pub fn is_test(file: &str) -> bool {
    let name = name(file);
    name.starts_with("test_")
        || crate::text::holds_any(name, &["_test.", ".test.", ".spec.", "_spec.", "Test.", "Tests."])
        || file.split('/').any(|part| matches!(part, "test" | "tests" | "__tests__" | "spec" | "e2e"))
}

const MANIFESTS: &[&str] = &[
    "package.json", "cargo.toml", "go.mod", "go.sum", "go.work", "pyproject.toml", "requirements.txt", "pipfile",
    "gemfile", "composer.json", "mise.toml", "pnpm-workspace.yaml", "node_modules", "vendor", ".venv",
];

pub fn is_manifest(file: &str) -> bool {
    let name = name(file).to_ascii_lowercase();
    MANIFESTS.contains(&name.as_str()) || name.contains("lock") || name.ends_with(".csproj")
}

/// Whether the content of a file with this name must never be read or shown.
pub fn is_secret(path: &str) -> bool {
    let name = name(path);
    let name = if name.bytes().any(|byte| byte.is_ascii_uppercase()) { &name.to_ascii_lowercase() } else { name };
    name.starts_with(".env")
        || path.ends_with(".docker/config.json")
        || path.ends_with(".kube/config")
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key))
        || matches!(extension(name), Some("env" | "pem" | "key" | "p12" | "pfx" | "jks" | "keystore" | "ppk"))
        || matches!(
            name,
            ".netrc"
                | "_netrc"
                | ".dockercfg"
                | ".htpasswd"
                | ".npmrc"
                | ".pypirc"
                | ".pgpass"
                | ".git-credentials"
                | "auth.json"
                | "credentials"
                | "credentials.json"
                | ".credentials.json"
        )
}
