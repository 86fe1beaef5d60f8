"""How each agent is installed, configured and started, and where its records land."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

import toolsets
from model_server import URL
from sandbox import HOME
from toolsets import Toolset
from wire import Json


@dataclass(frozen=True)
class Agent:
    package: str
    """The maker's npm package that holds the program itself, for Linux on x86-64."""
    version: str
    program: str
    """The program's path in the package. One that ends in `.js` or `.mjs` is run with Node."""
    command: str
    """The arguments for one prompt. `{flags}` and `{prompt}` are filled in."""
    tools: Toolset
    root: str
    """The folder under the home directory that `records/` stands for."""
    records: tuple[str, ...]
    """Patterns, under `root`, of the files to keep."""
    audits: tuple[str, ...]
    """Patterns, in the output, of the records that can settle every claim."""
    partial: tuple[str, ...] = ()
    """The same for those that need not be read, but must not be misread."""
    flags: tuple[str, ...] = ()
    """What lets the agent work unattended, unless a step gives flags of its own."""
    session_key: str = ""
    """The key that holds the session's id in the first line of the stream."""
    export: str = ""
    """The arguments that print `{session}` as JSON."""
    env: dict[str, str] = field(default_factory=dict)
    home: dict[str, Json | str] = field(default_factory=dict)
    version_suffix: str = ""
    needs_optional: bool = False
    """It does not start without its optional dependencies."""
    is_old: bool = False
    """It is kept at this version, for a format that the newest release no longer writes."""

    def folder(self, prefix: Path) -> Path:
        return prefix / "node_modules" / self.package


CLAUDE = Agent(
    package="@anthropic-ai/claude-code-linux-x64", version="2.1.358", program="claude",
    command="-p --verbose --output-format stream-json {flags} -- {prompt}",
    flags=("--permission-mode", "acceptEdits", "--allowedTools", "Bash"),
    tools=toolsets.CLAUDE,
    root=".claude/projects/-home-dev-project", records=("*.jsonl", "*/subagents/*", "*/tool-results/*"),
    audits=("records/*.jsonl", "run.jsonl"),
    session_key="session_id",
    env={"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "unused",
         "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
)

CODEX = Agent(
    package="@openai/codex", version="0.177.3", version_suffix="-linux-x64",
    program="vendor/x86_64-unknown-linux-musl/bin/codex",
    command="exec {flags} --json {prompt}",
    tools=toolsets.CODEX,
    root=".codex", records=("sessions/**/*.jsonl",),
    audits=("records/**/*.jsonl", "run.jsonl"),
    session_key="thread_id",
    home={".codex/config.toml": f"""\
model_provider = "lab"
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
model_providers.lab = {{ name = "lab", base_url = "{URL}/v1", wire_api = "responses" }}
"""},
)

OPENCODE1 = Agent(
    package="opencode-linux-x64", version="1.19.5", program="bin/opencode",
    command="run {flags} --format json {prompt}",
    tools=toolsets.OPENCODE1,
    root=".local/share/opencode", records=("opencode.db",),
    audits=("records/opencode.db", "export.json", "run.jsonl"),
    session_key="sessionID", export="export {session}",
    env={
        "OPENCODE_CONFIG": f"{HOME}/opencode.json", "OPENCODE_MODELS_PATH": f"{HOME}/models.json",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in (
            "AUTOUPDATE", "MODELS_FETCH", "SHARE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE",
            "EXTERNAL_SKILLS")},
        # OpenCode has no switch for installing packages, so it gets a 404 from the scripted server.
        "NPM_CONFIG_REGISTRY": f"{URL}/none/",
    },
    home={"models.json": {}, "opencode.json": {
        "model": "lab/scripted", "small_model": "lab/scripted", "enabled_providers": ["lab"],
        "autoupdate": False, "share": "disabled", "lsp": False, "formatter": False,
        "provider": {"lab": {
            "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1", "apiKey": "unused"},
            "models": {"scripted": {"tool_call": True, "limit": {"context": 200_000, "output": 8_000}}}}},
    }},
)

OPENCODE2 = replace(
    OPENCODE1, package="@opencode/cli-linux-x64", version="2.2.5",
    command="run --standalone {flags} --format json {prompt}", flags=("--auto",),
    tools=toolsets.OPENCODE2,
    export="session export --standalone {session}",
)

KILO = replace(
    OPENCODE1, package="@kilocode/cli-linux-x64", version="7.7.9", program="bin/kilo", flags=("--auto",),
    root=".local/share/kilo", records=("kilo.db",), audits=("records/kilo.db", "export.json", "run.jsonl"),
    env={name.replace("OPENCODE", "KILO"): value for name, value in OPENCODE1.env.items()}
    | {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1", "KILO_API_URL": f"{URL}/none"},
)

CLINE = Agent(
    package="@cline/cli-linux-x64", version="3.0.76", program="bin/cline",
    command="--json {flags} {prompt}",
    tools=toolsets.CLINE,
    root=".cline/data/sessions", records=("*/*.json",),
    audits=("records/*/*.messages.json",), partial=("run.jsonl",),
    env={"CLINE_NO_AUTO_UPDATE": "1"},
    home={".cline/data/settings/providers.json": {
        "version": 1, "lastUsedProvider": "openai-compatible",
        "providers": {"openai-compatible": {
            "settings": {"provider": "openai-compatible", "apiKey": "unused", "model": "scripted",
                         "baseUrl": f"{URL}/v1"},
            "updatedAt": "2026-01-05T09:00:00.000Z", "tokenSource": "manual"}},
    }},
)

COPILOT = Agent(
    package="@github/copilot-linux-x64", version="1.0.102", program="copilot",
    command="{flags} --output-format json -p {prompt}", flags=("--allow-all-tools",),
    tools=toolsets.COPILOT,
    root=".copilot/session-state", records=("*/events.jsonl", "*/workspace.yaml"),
    audits=("records/*/events.jsonl", "run.jsonl"),
    env={"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true",
         "COPILOT_AUTO_UPDATE": "false"},
)

QUIET: Json = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}

GEMINI = Agent(
    package="@google/gemini-cli", version="0.72.0", program="bundle/gemini.js",
    command="-m gemini-2.5-pro {flags} -o stream-json -p {prompt}", flags=("--yolo",),
    tools=toolsets.GEMINI,
    root=".gemini", records=("projects.json", "tmp/*/.project_root", "tmp/*/chats/**/*.jsonl"),
    audits=("records/tmp/*/chats/*.jsonl",), partial=("run.jsonl",),
    env={"GEMINI_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": URL},
    home={".gemini/settings.json": QUIET | {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}}},
)

QWEN = Agent(
    package="@qwen-code/qwen-code", version="0.24.4", program="cli-entry.js",
    command="{flags} -o stream-json -p {prompt}", flags=("--yolo",),
    tools=toolsets.QWEN,
    root=".qwen/projects/-home-dev-project", records=("chats/*.jsonl", "subagents/*/*.jsonl"),
    audits=("records/chats/*.jsonl", "run.jsonl"),
    env={"OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "scripted"},
    home={".qwen/settings.json": QUIET | {"security": {"auth": {"selectedType": "openai"}}}},
)

PI = Agent(
    package="@earendil-works/pi-coding-agent", version="1.11.0", program="dist/bundle/cli.js",
    command="--provider lab --model scripted --mode json {flags} -p {prompt}",
    tools=toolsets.PI,
    root=".pi/agent/sessions/--home-dev-project--", records=("*.jsonl",),
    audits=("records/*.jsonl", "run.jsonl"),
    env={"PI_OFFLINE": "1"},
    home={".pi/agent/models.json": {"providers": {"lab": {
        "baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "unused", "models": [{"id": "scripted"}]}}}},
)

CLAUDE_2_0 = replace(CLAUDE, package="@anthropic-ai/claude-code", version="2.0.28", program="cli.js", is_old=True)

CODEX_0_22 = replace(
    CODEX, version="0.22.0", version_suffix="", program="bin/codex-x86_64-unknown-linux-musl", is_old=True,
    tools=toolsets.CODEX_0_22, audits=("records/**/*.jsonl",), session_key="",
)

GEMINI_0_38 = replace(
    GEMINI, version="0.38.2", is_old=True,
    records=("tmp/*/.project_root", "tmp/*/chats/*.json"), audits=("records/tmp/*/chats/*.json",),
)

CLINE_2 = Agent(
    package="cline", version="2.18.0", program="dist/cli.mjs", is_old=True, needs_optional=True,
    command="--json {flags} {prompt}", flags=("--yolo",),
    tools=toolsets.CLINE_2,
    root=".cline/data/tasks", records=("*/api_conversation_history.json",),
    audits=("records/*/api_conversation_history.json",),
    env={"CLINE_NO_AUTO_UPDATE": "1"},
    home={".cline/data/secrets.json": {"openAiApiKey": "unused"}, ".cline/data/globalState.json": {
        "actModeApiProvider": "openai", "actModeOpenAiModelId": "gpt-5", "openAiBaseUrl": f"{URL}/v1",
        "nativeToolCallEnabled": True, "welcomeViewCompleted": True, "telemetrySetting": "disabled"}},
)


AGENTS = {"kilo": KILO, "opencode1": OPENCODE1, "opencode2": OPENCODE2, "claude": CLAUDE, "codex": CODEX,
          "cline": CLINE, "copilot": COPILOT, "gemini": GEMINI, "qwen": QWEN, "pi": PI,
          "claude-2.0": CLAUDE_2_0, "codex-0.22": CODEX_0_22, "gemini-0.38": GEMINI_0_38, "cline-2": CLINE_2}
