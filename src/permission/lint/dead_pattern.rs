use super::Diagnostic;
use crate::path;
use crate::permission::Grant;
use crate::permission::grant::flatten;
use crate::permission::syntax::Value;
use crate::rule::{Rule, Severity};
use crate::text::holds_any;

pub static RULE: Rule = Rule {
    id: "dead-pattern",
    severity: Severity::Error,
    summary: "A pattern can never match",
    raised: "`read` and `edit` match a path from the top of the work tree, so `./lib/*`, `lib/` and absolute paths \
             never do, and braces are not alternatives. `bash` matches each command of a line alone, so a pattern with \
             `&&` or `|` in it never does.",
    spared: "`./` in a `bash` pattern, and absolute paths under `external_directory`.",
    advice: "Write the path from the top of the work tree, and give each alternative and each command a rule of its \
             own.",
};

pub fn check(block: &Value) -> Vec<Diagnostic> {
    let report = |rule: crate::permission::grant::Written| {
        let help = why_dead(&rule.grant)?;
        Some(RULE.at(
            rule.place,
            format!("{:?} under {} can never match", rule.grant.pattern, rule.grant.permission),
            help,
        ))
    };
    flatten(block).into_iter().filter_map(report).collect()
}

fn why_dead(rule: &Grant) -> Option<String> {
    let pattern = rule.pattern.replace('\\', "/");
    let braces = crate::text::between(&pattern, "{", "}").is_some_and(|inside| inside.contains(','));
    Some(match rule.permission.as_str() {
        _ if holds_any(&pattern, &["{env:", "{file:"]) => return None,
        "read" | "edit" if path::is_absolute(&pattern) || pattern.starts_with("$HOME") => {
            "paths are matched from the top of the work tree; for one outside it, use external_directory".to_owned()
        }
        "read" | "edit" if pattern.starts_with("./") || holds_any(&pattern, &["/./", "//"]) => {
            format!("paths are matched in their shortest form: write {:?}", path::normalise(&pattern))
        }
        "edit" if pattern.ends_with('/') => format!("for the files in that folder, write \"{pattern}*\""),
        "read" | "edit" if braces => "only * and ? are special, so give each alternative a rule of its own".to_owned(),
        "bash" if spans_commands(&pattern) => {
            "each command of a line is matched alone, so give each a rule of its own".to_owned()
        }
        _ => return None,
    })
}

/// An operator can match inside `$(…)`, so only a pattern that leaves no room for one is dead.
fn spans_commands(pattern: &str) -> bool {
    [" && ", " || ", " | ", "; "]
        .iter()
        .filter_map(|operator| pattern.split_once(operator))
        .any(|(before, after)| !before.contains(['*', '?', '(', '`', '<']) || !after.contains(['*', '?', ')', '`']))
}
