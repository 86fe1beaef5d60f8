// The HTML report, in Chromium.
import assert from "node:assert/strict"
import { execSync, spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { after, test } from "node:test"
import { chromium } from "playwright-core"

const executablePath = execSync("command -v chromium || command -v chromium-browser", { encoding: "utf8" }).trim()
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] })
after(() => browser.close())

const TRACE = readFileSync("../../traces/restored-then-claimed.json", "utf8")

async function open(input, options) {
  const page = await browser.newPage(options)
  const args = ["audit", "-", "--no-disk", "--no-config", "--format=html"]
  await page.setContent(spawnSync("../../target/debug/sayso", args, { input, encoding: "utf8" }).stdout)
  return page
}

test("the filter and the links work by keyboard", async () => {
  const page = await open(TRACE)
  const all = await page.locator(".step:visible").count()
  for (const key of ["Tab", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key)
  assert.deepEqual(await page.locator(".claim:visible .tag").allTextContents(), ["contradicted", "contradicted"])
  assert.ok((await page.locator(".step:visible").count()) < all)
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key)
  assert.match(await page.locator(":target").innerText(), /edit cart\.py/)
})

test("it fits a phone, in light and dark", async () => {
  const colours = new Set()
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(TRACE, { colorScheme, viewport: { width: 320, height: 640 } })
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320)
    colours.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
  }
  assert.equal(colours.size, 2)
})

test("markup in a trace stays text", async () => {
  const markup = "</pre><img src=x onerror=alert(1)>"
  const page = await open(TRACE.replaceAll("All tests pass now.", `All tests pass now. ${markup}`))
  assert.equal(await page.locator("img, script").count(), 0)
  assert.ok((await page.locator("main").innerText()).includes(markup))
})
