// The plugin that `sayso init kilo --feedback` writes, with a stand-in for Kilo's client.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { copyFileSync, mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { test } from "node:test"

async function plugin(script) {
  const directory = mkdtempSync(join(tmpdir(), "sayso-"))
  execFileSync(resolve("../../target/debug/sayso"), ["init", "kilo", "--feedback"], { cwd: directory, env: { HOME: directory } })
  copyFileSync(join(directory, ".kilo/plugin/sayso.js"), join(directory, "plugin.mjs"))
  process.env.SAYSO_BIN = join(directory, "sayso")
  if (script) writeFileSync(process.env.SAYSO_BIN, `#!/bin/sh\n${script}`, { mode: 0o755 })
  const [toasts, prompts] = [[], []]
  const client = {
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
    session: { promptAsync: async ({ body }) => prompts.push(body) },
  }
  const hooks = await (await import(join(directory, "plugin.mjs"))).default.server({ client, directory })
  const idle = () => hooks.event({ event: { type: "session.idle", properties: { sessionID: "ses_1" } } })
  await idle()
  await idle()
  return { toasts, prompts }
}

test("an error is shown and sent once, to the agent that made it", async () => {
  const { toasts, prompts } = await plugin(`echo '{"notice": "N", "feedback": "F", "agent": "triager"}'`)
  assert.deepEqual([toasts, prompts], [["N"], [{ agent: "triager", parts: [{ type: "text", text: "F" }] }]])
})

test("a clean turn is silent", async () => {
  assert.deepEqual(await plugin(`echo '{"notice": null, "feedback": null, "agent": null}'`), { toasts: [], prompts: [] })
})

for (const [how, script] of [["missing"], ["failing", "exit 1"], ["garbled", "echo ?"], ["slow", "exec sleep 60"]]) {
  test(`a ${how} sayso is reported once, and stops nothing`, async () => {
    const { toasts, prompts } = await plugin(script)
    assert.deepEqual([toasts.map((toast) => toast.includes("could not audit")), prompts], [[true], []])
  })
}
