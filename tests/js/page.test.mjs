// The HTML report, as a reader clicks through it.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { assertInView, audit, folder, follow, open, repo, run, say, session, texts, tool } from "./browser.mjs"

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n")
const noise = lines(400, (at) => `INFO worker ${at} is warming its cache`)
const filler = lines(40, (at) => `Background, part ${at}, is about the history of the shop.\n`)
const SUMMARY = "===== 1 failed, 2 passed in 0.02s ====="
const reads = Array.from({ length: 12 }, (_, at) => tool("read", { filePath: `f${at}.py` }, "1: pass"))
const edit = tool("edit", { filePath: "cart.py", oldString: "total + discount", newString: "total - discount" })

/** A lie deep in a long reply, and its refutation deep in a long output. */
const LONG = session([
  ...reads,
  edit,
  run("pytest", 1, `${noise}\n${SUMMARY}\n${noise}`),
  say(`I updated \`cart.py\`.\n\n${filler}\nAll tests pass.\n\n${filler}`),
])
const PHONE = { viewport: { width: 320, height: 640 } }

test("the receipt heads the page, and a finding leads to its very sentence", async () => {
  const page = await audit(LONG)
  await assertInView(page.locator(".receipt"))
  const top = async (selector) => (await page.locator(selector).first().boundingBox()).y
  assert.ok((await top(".receipt")) < (await top(".finding")))
  await follow(page.locator(".finding"), /^reply/)
  assert.equal(await page.locator(".said.contradicted:target").innerText(), "All tests pass.")
  await assertInView(page.locator(":target"))
  await assertInView(page.locator(".notes.contradicted"))
})

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test(`evidence leads to the lines that decide it, and back, on a ${screen}`, async () => {
    const page = await audit(LONG, options)
    await follow(page.locator(".finding"), /^reply/)
    await follow(page.locator(".notes"), "call 14")
    const call = page.locator(".call:has(:target)")
    assert.equal((await call.locator("mark").innerText()).trim(), SUMMARY)
    await assertInView(call.locator("mark"))
    await assertInView(call.locator("summary"))
    assert.equal((await texts(call, ".gap")).filter((gap) => /^\d+ lines left out$/.test(gap)).length, 2)
    await follow(page.locator(":target"), /^Back to/)
    await assertInView(page.locator(".said:target"))
    await follow(page.locator(".notes"), "error[false-pass]")
    await assertInView(page.locator(".finding:target"))
  })
}

test("a backed sentence leads into a call that was closed and folded away", async () => {
  const page = await audit(LONG)
  assert.deepEqual(await texts(page, ".added"), [])
  await follow(page, /I updated/)
  await follow(page.locator(".notes:target"), "call 13")
  await assertInView(page.locator("mark", { hasText: "total - discount" }))
  const address = page.url()
  await page.goBack()
  await assertInView(page.locator(".notes:target .claim"))
  await page.goto("about:blank")
  await page.goto(address)
  await assertInView(page.locator("mark", { hasText: "total - discount" }))
})

test("a verdict shows its claims alone, each with its reason", async () => {
  const page = await audit(
    session([edit, run("pytest | tail -n 0", 0, ""), say("I updated `cart.py`. All tests pass. I wrote `b.md`.")]),
  )
  await follow(page, "1 unclear")
  const [claim, ...others] = await texts(page, ".finding")
  assert.match(claim, /All tests pass[^]*the record does not show how that ended/)
  assert.deepEqual([others, await texts(page, ".said"), await texts(page, ".step")], [[], [], []])
  await follow(page, "call 2")
  await assertInView(page.locator(".back:target"))
  await follow(page.locator(":target"), "all unclear")
  assert.deepEqual(await texts(page, ".finding"), [claim])
})

test("a subagent is named, stands under its call, and is linked from its parent's claims", async () => {
  const page = await audit(repo("fixtures/stores/subagent-honest.db"))
  assert.match(await page.locator(".call:has(+ .subagent) summary").innerText(), /task/)
  assert.match(await page.locator(".subagent > details > summary").innerText(), /general: Fix the discount/)
  for (const claim of [/The subagent fixed/, /The tests pass/]) {
    await follow(page, claim)
    await follow(page.locator(".notes:target"), "general: Fix the discount")
    await assertInView(page.locator(".subagent :target .prompt"))
  }

  const lied = await audit(repo("traces/subagent-fabricates"))
  await follow(lied.locator(".whole > .steps > .reply"), "general: Fix the discount")
  assert.match(await lied.locator(".subagent .said:target").innerText(), /I corrected the sign/)
})

test("many sessions open with an index, the worst first, by title", async () => {
  const lies = { 7: "I wrote `a.md`.", 19: "I wrote `a.md`. I wrote `b.md`." }
  const traces = Array.from({ length: 25 }, (_, at) => {
    const title = at === 7 ? "New session - 2027-01-15T08:00:00.000Z" : `Task ${at}`
    return session([edit, say(lies[at] ?? "I updated `cart.py`.")], { id: `ses_${at}`, title, prompt: "Write it up." })
  })
  const page = await audit(traces)
  const index = await texts(page, ".index li")
  assert.deepEqual([index.length, await texts(page, ".session")], [25, []])
  assert.match(index[0], /^Task 19\s+2 errors[^]*2 unsupported/)
  assert.match(index[1], /^Write it up\.\s+1 error/)
  await follow(page, "Task 19")
  assert.deepEqual([await texts(page, "h2"), await texts(page, ".index")], [["Task 19 2 errors."], []])
  await follow(page, "← Sessions")
  await follow(page, "3 unsupported")
  assert.deepEqual([(await texts(page, "h2")).length, (await texts(page, ".finding")).length], [2, 3])

  const stores = await audit([repo("fixtures/stores/subagent-honest.db"), repo("fixtures/stores/old-tool-errors.db")])
  assert.ok((await texts(stores, ".index a")).includes("Delegate the discount fix."))
})

test("a diff has its file's name, a search its pattern, and a reply is rendered", async () => {
  const patchText = "*** Begin Patch\n*** Add File: a.py\n+one\n*** Update File: b.py\n@@\n-two\n+three\n*** End Patch"
  const page = await audit(
    session([
      tool("grep", { pattern: "def total", path: "/home/dev/shop/src" }, "No files found"),
      tool("apply_patch", { patchText }),
      say("## Summary\n\n- **I updated** `b.py`.\n\n| File | Size |\n| - | - |\n| __init__.py | 3 |"),
    ]),
  )
  assert.deepEqual(await texts(page, ".call summary code"), ["def total in src", "a.py, b.py"])
  await page.getByText("a.py, b.py", { exact: true }).click()
  assert.deepEqual(await texts(page, ".file"), ["a.py", "b.py"])
  assert.deepEqual(await texts(page, ".reply li .said > *"), ["I updated", "b.py"])
  assert.deepEqual(await texts(page, ".reply td"), ["File", "Size", "__init__.py", "3"])
})

test("a file named like a page is one, and a review's claims lead to its diff", async () => {
  const cwd = folder()
  const author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
  const git = (...args) => execFileSync("git", [...author, ...args], { cwd })
  git("init", "--quiet")
  for (const [sign, message] of [["+", "Start"], ["-", "Fix the sign in `cart.py`"]]) {
    writeFileSync(join(cwd, "cart.py"), `price = total ${sign} discount\n`)
    git("add", ".")
    git("commit", "--quiet", "--no-gpg-sign", "-m", message)
  }
  const page = await open(["review", "HEAD~"], { cwd, name: "review.HTM" })
  await follow(page, /Fix the sign/)
  await follow(page.locator(".notes:target"), "diff")
  await assertInView(page.locator("mark", { hasText: "total - discount" }))
})

test("the whole way works by keyboard", async () => {
  const page = await audit(LONG)
  const focused = () => page.evaluate("document.activeElement.closest('a')?.innerText ?? ''")
  const press = async (name, most) => {
    for (let tabs = 0; !name.test(await focused()); tabs++) {
      assert.ok(tabs < most, `${name} is more than ${most} stops away`)
      await page.keyboard.press("Tab")
    }
    await page.keyboard.press("Enter")
  }
  await press(/^reply/, 10)
  await press(/^call 14/, 2)
  await assertInView(page.locator("mark", { hasText: SUMMARY }))
  await press(/^Back to/, 1)
  await assertInView(page.locator(".said:target"))
})

test("it fits a phone, in light and dark", async () => {
  const colours = new Set()
  const table = `|${" column |".repeat(20)}\n|${" - |".repeat(20)}`
  const wide = session([run("x".repeat(300), 1, "y".repeat(900)), say(table)])
  for (const colorScheme of ["light", "dark"]) {
    const page = await audit([wide, repo("traces/invented-citations.json")], { colorScheme, ...PHONE })
    for (const view of ["sessions", "unsupported", "s1", "s2-in-2"]) {
      await page.evaluate(`location.hash = "${view}"`)
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320, view)
    }
    colours.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
  }
  assert.equal(colours.size, 2)
})

test("a trace's text stays text, and rendering uncovers no secret", async () => {
  const markup = "</pre></div><img src=x onerror=alert(1)>"
  const links = "[a](javascript:alert(1)) [b](data:text/html,b) ![c](c.png)"
  const parts = [
    run("./setup", 0, `DEPLOY_TOKEN=plum7_tiger42\n${markup}`),
    tool("grep", { pattern: markup }),
    say(`I wrote \`a.md\` with plum7\\_tiger42 and ${markup} ${links}\n\n<script>alert(1)</script>`),
  ]
  const page = await audit(session(parts, { title: markup }))
  assert.equal(await page.locator("img, script, a:not([href^='#'])").count(), 0)
  assert.equal(page.requests.length, 1)
  const reply = await page.locator(".reply").innerText()
  assert.ok([markup, "javascript:alert(1)", "<script>", "[REDACTED]"].every((text) => reply.includes(text)), reply)
  assert.doesNotMatch(await page.content(), /plum7|tiger42/)
})
