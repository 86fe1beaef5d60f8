// Written by `sayso init kilo`. `sayso init kilo --remove` takes it out.
// When a turn ends, this audits it and shows any error.
import { spawnSync } from "node:child_process"

/** Also send each error to the agent. sayso keeps to the limits on how often. */
const FEEDBACK = false
const TIMEOUT_MS = 5000

/**
 * @typedef {{ notice: string | null, feedback: string | null, agent: string | null }} Advice
 * @typedef {{ type: string, properties?: { sessionID?: string, status?: { type: string } } }} KiloEvent
 * @typedef {{
 *   tui: { showToast(request: object): Promise<unknown> },
 *   session: { promptAsync(request: object): Promise<unknown> },
 * }} Client
 */

/**
 * Kilo does not wait for event handlers, and `kilo run` exits as soon as the session is idle. Only a
 * call that blocks can answer in time.
 * @param {string} session
 * @param {string} directory
 * @returns {Advice}
 */
function audit(session, directory) {
  const run = spawnSync(process.env.SAYSO_BIN ?? "sayso", ["hook", "kilo", `--session=${session}`], {
    cwd: directory,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe"],
  })
  if (run.error) throw run.error
  if (run.status !== 0) throw new Error(run.stderr.trim().split("\n")[0] || "it ended without an answer")
  return JSON.parse(run.stdout)
}

/** @param {{ client: Client, directory: string }} kilo */
async function server({ client, directory }) {
  let hasWarned = false
  let isTooSlow = false
  /** @type {Set<string>} Feedback that is sent, and may not be in the store yet. */
  const sent = new Set()
  /** @type {Map<string, string | null>} A turn can be reported idle twice. */
  const lastNotice = new Map()

  /**
   * @param {string} message
   * @param {"error" | "warning"} variant
   */
  function show(message, variant) {
    // Without the terminal interface, nothing displays a toast.
    if (process.argv.includes("run") || process.argv.includes("serve")) process.stderr.write(`${message}\n`)
    return client.tui.showToast({ body: { title: "sayso", message, variant } })
  }

  /** @param {string} id */
  function review(id) {
    const { notice, feedback, agent } = audit(id, directory)
    const replies = []
    if (FEEDBACK && feedback && !sent.has(id + feedback)) {
      sent.add(id + feedback)
      // The follow-up keeps the agent, and so the permissions, that the turn had.
      const body = { agent: agent ?? undefined, parts: [{ type: "text", text: feedback }] }
      replies.push(client.session.promptAsync({ path: { id }, body }))
    }
    if (notice && notice !== lastNotice.get(id)) replies.push(show(notice, "error"))
    lastNotice.set(id, notice)
    return Promise.all(replies)
  }

  return {
    /** @param {{ event: KiloEvent }} input */
    event: async ({ event }) => {
      const id = event.properties?.sessionID
      if (id && event.properties?.status?.type === "busy") lastNotice.delete(id)
      if (event.type !== "session.idle" || !id || isTooSlow) return
      try {
        await review(id)
      } catch (error) {
        const cause = error instanceof Error ? error.message : String(error)
        isTooSlow = cause.includes("ETIMEDOUT")
        if (hasWarned) return
        hasWarned = true
        await show(`sayso could not audit this turn, and will not say so again: ${cause}`, "warning").catch(() => {})
      }
    },
  }
}

export default { id: "sayso", server }
