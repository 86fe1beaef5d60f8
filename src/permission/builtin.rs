//! Kilo's own tools, default rules and agents.

use super::Action::{self, Allow, Ask, Deny};
use super::Grant;

/// Tools that reach past the project, and that stay allowed unless a rule names them.
pub const EASILY_LEFT_OPEN: &[&str] = &["webfetch", "websearch", "skill", "task"];

/// Kilo's own tools that act beyond the turn, and that stay allowed in the same way.
pub const OWN_TOOLS: &[&str] = &[
    "board_read", "board_post", "cron_create", "cron_delete", "cron_list", "schedule_wakeup", "goal", "goal_report",
    "link_pr",
];

/// The names that Kilo asks permission under, or hides a tool by.
pub const PERMISSIONS: &[&str] = &[
    "read", "edit", "glob", "grep", "list", "bash", "task", "skill", "webfetch", "websearch", "lsp", "question",
    "todowrite", "todoread", "external_directory", "markdown_source", "doom_loop", "agent_manager", "notebook_read",
    "notebook_edit", "notebook_execute", "suggest", "plan_enter", "plan_exit", "open_plan", "repo_clone",
    "repo_overview", "recall", "kilo_local_recall", "kilo_memory_recall", "kilo_memory_save", "board_read",
    "board_post", "background_process", "semantic_search", "codebase_search", "codesearch", "browser_open", "goal",
    "goal_report", "cron_create", "cron_delete", "cron_list", "schedule_wakeup", "cancel_wakeup", "link_pr",
];
/// Tools that ask under `edit`, so that a rule in their own name does nothing.
pub const EDIT_ALIASES: &[&str] = &["write", "apply_patch", "patch", "multiedit"];

const AGENTS: &[&str] = &["code", "plan", "ask", "debug", "orchestrator", "general", "explore"];
const INTERNAL: &[&str] = &["compaction", "title", "summary"];

const LOOKING: &str = "cat,head,tail,less,ls,tree,pwd,echo,wc,which,type,file,diff,du,df,date,uname,whoami,\
                       printenv,man,grep,rg,ag,sort,uniq,cut,tr,jq";
const HARMLESS: &str = "touch,mkdir,cp,mv,tsc,tsgo,tar,unzip,gzip,gunzip";
const GIT_LOOKING: &str = "log,show,diff,status,blame,rev-parse,rev-list,ls-files,ls-tree,ls-remote,shortlog,\
                           describe,cat-file,name-rev,stash list,tag -l,branch --list,branch -a,branch -r,remote -v";
const GH_LOOKING: &str = "pr view,pr list,pr status,pr diff,pr checks,issue view,issue list,issue status,\
                          repo view,run list,run view,release list,release view,search";
const ESCAPES: &str = "*\n*,*<(*,*|*,*;*,*&*,*$(*,*`*,*>*,sort -o *,sort * -o *,sort *--output*,\
                       sort *--compress-program*,sort *--files0-from*,rg *--pre *,rg *--pre=*,\
                       rg *--hostname-bin*,ag *--pager*,man *-P*,man *--pager*,man *-H*";
/// What the read-only agents never get, whatever the configuration allows.
const MUTATING: &str = "notebook_edit,notebook_execute,write,agent_manager,repo_clone";

pub fn is_agent(name: &str) -> bool {
    AGENTS.contains(&name) || INTERNAL.contains(&name)
}

pub fn agents() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().copied()
}

/// An MCP tool is named `<server>_<tool>`.
pub fn is_mcp_tool(tool: &str) -> bool {
    tool.contains('_') && !PERMISSIONS.contains(&tool) && !EDIT_ALIASES.contains(&tool)
}

pub fn is_known_tool(tool: &str) -> bool {
    PERMISSIONS.contains(&tool) || EDIT_ALIASES.contains(&tool) || is_mcp_tool(tool) || tool == "*"
}

/// Whether every agent starts with a rule that says this.
pub fn is_default(grant: &Grant) -> bool {
    grant.permission == "external_directory" || defaults(&[]).iter().any(|default| default.says_the_same(grant))
}

fn tools(names: &str, action: Action) -> Vec<Grant> {
    names.split(',').map(|name| Grant::builtin(name, "*", action)).collect()
}

fn patterns(permission: &str, patterns: &str, action: Action) -> Vec<Grant> {
    patterns.split(',').map(|pattern| Grant::builtin(permission, pattern, action)).collect()
}

fn commands(prefix: &str, names: &str) -> Vec<Grant> {
    names.split(',').map(|name| Grant::builtin("bash", &format!("{prefix}{name} *"), Allow)).collect()
}

fn outside(open: &[String]) -> Vec<Grant> {
    let open = open.iter().map(|folder| Grant::builtin("external_directory", &format!("{folder}/*"), Allow));
    tools("external_directory", Ask).into_iter().chain(open).collect()
}

fn reading() -> Vec<Grant> {
    [tools("read", Allow), patterns("read", "*.env,*.env.*", Ask), patterns("read", "*.env.example", Allow)].concat()
}

fn defaults(open: &[String]) -> Vec<Grant> {
    [
        tools("*", Allow),
        tools("doom_loop", Ask),
        outside(open),
        tools("suggest,question,plan_enter,plan_exit,repo_clone,repo_overview", Deny),
        reading(),
        tools("bash", Ask),
        commands("", LOOKING),
        commands("", HARMLESS),
        tools("board_read,board_post", Allow),
        tools("recall,kilo_memory_recall,kilo_memory_save", Ask),
    ]
    .concat()
}

fn read_only_bash(gh: Action) -> Vec<Grant> {
    [
        tools("bash", Deny),
        commands("", LOOKING),
        patterns("bash", "git *", Deny),
        commands("git ", GIT_LOOKING),
        patterns("bash", "gh *", gh),
        commands("gh ", GH_LOOKING),
        patterns("bash", ESCAPES, Deny),
    ]
    .concat()
}

/// What an agent's rules are made from.
pub struct Layers<'a> {
    /// The folders outside the project that need no approval, Kilo's own output first.
    pub open: &'a [String],
    /// The names of the MCP servers.
    pub servers: &'a [String],
    /// The configuration's `permission`.
    pub shared: &'a [Grant],
    /// The agent's own block.
    pub own: &'a [Grant],
}

/// Every rule of `agent`, in order.
pub fn rules(agent: &str, layers: &Layers) -> Vec<Grant> {
    let Layers { open, shared, own, .. } = *layers;
    let (shared, own, start) = (shared.to_vec(), own.to_vec(), defaults(open));
    let interactive = || tools("question,suggest,plan_enter", Allow);
    let looking = |more: &str| {
        [
            tools("*", Deny),
            tools("grep,glob,list,skill,webfetch,websearch,board_read,board_post", Allow),
            tools(more, Allow),
        ]
        .concat()
    };
    let explorer = || [read_only_bash(Deny), patterns("bash", "find *", Deny), denials(&shared)].concat();
    let plans = || {
        let folders = ".kilo/plans/*.md,plans/*.md,.plans/*.md,.opencode/plans/*.md";
        [tools("edit", Deny), patterns("edit", folders, Allow)].concat()
    };
    let mut rules = match agent {
        _ if INTERNAL.contains(&agent) => return tools("*", Deny),
        "code" => [start, interactive(), shared, tools("semantic_search", Allow), own].concat(),
        "debug" => [start, interactive(), tools("semantic_search", Allow), shared, own].concat(),
        "general" => [start, tools("todowrite", Deny), shared, own].concat(),
        "orchestrator" => {
            let given = looking("read,question,suggest,task,todoread,todowrite");
            [start, given, shared, tools("bash", Deny), own].concat()
        }
        "explore" => {
            let given = [looking("semantic_search,read"), outside(open)].concat();
            [start, given, shared.clone(), own.clone(), explorer(), denials(&own)].concat()
        }
        "ask" => {
            let given = read_only(looking("question,semantic_search"), tools("task", Deny), layers);
            [start, given, tools("edit", Deny), denials(&shared), own].concat()
        }
        "plan" => {
            let allowed = looking("question,suggest,plan_exit,open_plan,task,semantic_search");
            let given = read_only(allowed, patterns("task", "general", Deny), layers);
            let others = denials(&shared).into_iter().filter(|rule| rule.permission != "edit").collect();
            [start, given, others, own.clone(), plans(), edit_denials(&shared), edit_denials(&own)].concat()
        }
        _ => [start, shared, own].concat(),
    };
    let output = outside(open).into_iter().nth(1);
    let is_shut =
        |output: &Grant| rules.iter().any(|rule| rule.says_the_same(&Grant { action: Deny, ..output.clone() }));
    rules.extend(output.filter(|output| !is_shut(output)));
    rules
}

/// The configuration may tune the tools that a read-only agent is given, and cannot add any.
fn read_only(given: Vec<Grant>, delegation: Vec<Grant>, layers: &Layers) -> Vec<Grant> {
    let given = [given, reading(), delegation.clone()].concat();
    let mut names: Vec<&str> = given.iter().map(|rule| rule.permission.as_str()).filter(|name| *name != "*").collect();
    names.extend(["external_directory"]);
    names.sort_unstable();
    names.dedup();
    let tuned = layers.shared.iter().flat_map(|rule| {
        let named = names.iter().filter(|name| rule.applies_to(name));
        named.map(|name| Grant { permission: (*name).to_owned(), ..rule.clone() })
    });
    let is_set = |rule: &Grant| {
        rule.pattern != "*"
            && layers.shared.iter().any(|set| (&set.permission, &set.pattern) == (&rule.permission, &rule.pattern))
    };
    let delegation = delegation.into_iter().filter(|rule| !is_set(rule)).collect();
    let servers = layers.servers.iter().map(|server| Grant::builtin(&format!("{server}_*"), "*", Ask)).collect();
    [given.clone(), tuned.collect(), read_only_bash(Ask), servers, tools(MUTATING, Deny), delegation].concat()
}

fn denials(rules: &[Grant]) -> Vec<Grant> {
    rules.iter().filter(|rule| rule.action == Deny).cloned().collect()
}

/// The denials of `edit`, but for a catch-all that has exceptions after it.
fn edit_denials(rules: &[Grant]) -> Vec<Grant> {
    let edits: Vec<&Grant> = rules.iter().filter(|rule| rule.permission == "edit").collect();
    let binds = |(place, rule): &(usize, &&Grant)| {
        rule.action == Deny && (rule.pattern != "*" || edits[*place..].iter().all(|later| later.action == Deny))
    };
    edits.iter().enumerate().filter(binds).map(|(_, rule)| (*rule).clone()).collect()
}
