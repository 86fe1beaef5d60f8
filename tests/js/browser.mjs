// Runs sayso on small sessions, and opens its pages in Chromium.
import assert from "node:assert/strict"
import { execSync, spawnSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { after } from "node:test"
import { pathToFileURL } from "node:url"
import { chromium } from "playwright-core"

const executablePath = execSync("command -v chromium || command -v chromium-browser", { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] })
const scratch = mkdtempSync(join(tmpdir(), "sayso-"))
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })))

export const repo = (path) => resolve("../..", path)
export const folder = () => mkdtempSync(join(scratch, "case-"))

export const say = (text) => ({ type: "text", text })
export const tool = (name, input, output = "", metadata = {}) => ({
  type: "tool",
  tool: name,
  state: { status: "completed", input, output, metadata },
})
export const run = (command, exit, output) => tool("bash", { command }, output, { exit })

/** Writes a Kilo export in which the agent answers one prompt with `parts`. */
export function session(parts, { id = "ses_1", title, prompt = "Fix the cart." } = {}) {
  const message = (part, at) => ({
    info: { role: at ? "assistant" : "user", agent: "code", time: { created: 1.8e12 + 1000 * at } },
    parts: [part],
  })
  const file = join(folder(), `${id}.json`)
  const messages = [say(prompt), ...parts].map(message)
  writeFileSync(file, JSON.stringify({ info: { id, title, directory: "/home/dev/shop" }, messages }))
  return file
}

/** The page that a command writes with `-o`. Its `requests` are all that the browser asked for. */
export async function open(args, { cwd, name = "report.html", ...options } = {}) {
  const file = join(folder(), name)
  const done = spawnSync(repo("target/debug/sayso"), [...args, "--no-config", "-o", file], { cwd, encoding: "utf8" })
  assert.ok([0, 1].includes(done.status), done.stderr)
  const page = Object.assign(await browser.newPage(options), { requests: [] })
  page.setDefaultTimeout(10_000)
  page.on("request", (request) => page.requests.push(request.url()))
  await page.goto(pathToFileURL(file).href)
  return page
}

export const audit = (traces, options) => open(["audit", "--no-disk", ...[traces].flat()], options)

/** Clicks the first link on show whose text matches. */
export const follow = (within, name) => within.getByRole("link", { name }).first().click()

export const texts = (within, selector) => within.locator(`${selector}:visible`).allInnerTexts()

/** Fails unless the reader sees the element without scrolling, and nothing covers it. */
export async function assertInView(locator) {
  const isSeen = await locator.evaluate((element) => {
    const box = element.getClientRects()[0]
    return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + Math.min(box.height / 2, 8)))
  })
  assert.ok(isSeen, `out of view: ${await locator.textContent()}`)
}
