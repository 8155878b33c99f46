// Profiles the process or thread that loads it, and saves the result in its own folder.
const session = new (require('inspector').Session)()
const { existsSync, readFileSync, writeFileSync } = require('fs')
const { SourceMap } = require('module')
const { pathToFileURL } = require('url')
const { isMainThread, threadId } = require('worker_threads')
const name = `${__dirname}/${process.pid}-${threadId}`
let parts = 0

// TypeScript, and whatever a test runner loads, runs as another text than its source.
const maps = new Map()
session.on('Debugger.scriptParsed', ({ params: { scriptId, url, sourceMapURL } }) => {
  if (!sourceMapURL || url.includes('/node_modules/') || maps.has(scriptId)) return
  try {
    const script = url.startsWith('file:') ? url : pathToFileURL(url)
    const isInline = sourceMapURL.startsWith('data:')
    const base = isInline ? script : new URL(sourceMapURL, script)
    const text = isInline ? Buffer.from(sourceMapURL.split(',')[1], 'base64') : readFileSync(base)
    maps.set(scriptId, { base, map: new SourceMap(JSON.parse(text)) })
  } catch {}
})

function moveToSource({ callFrame, positionTicks = [] }) {
  const { base, map } = maps.get(callFrame.scriptId)
  const start = map.findEntry(callFrame.lineNumber, callFrame.columnNumber)
  const source = start.originalSource && new URL(start.originalSource, base)
  if (!source || !existsSync(source)) return
  callFrame.url = source.href
  callFrame.lineNumber = start.originalLine
  for (const each of positionTicks) each.line = (map.findEntry(each.line - 1, Infinity).originalLine ?? -1) + 1
}

function save() {
  session.post('Profiler.stop', (error, result) => {
    if (error) return
    session.post('Debugger.enable')
    session.post('Debugger.disable')
    result.profile.nodes.filter((node) => maps.has(node.callFrame.scriptId)).forEach(moveToSource)
    writeFileSync(`${name}-${parts++}.cpuprofile`, JSON.stringify(result.profile))
  })
}

// The time of a function that is inlined into a benchmark's loop would be given to that loop.
const { setFlagsFromString } = require('v8')
setFlagsFromString('--no-turbo-inlining')
if (parseInt(process.versions.node) >= 22) setFlagsFromString('--no-maglev-inlining')

session.connect()
session.post('Profiler.enable')
session.post('Profiler.start')
process.on('exit', save)
if (isMainThread) {
  process.once('SIGTERM', () => {
    if (process.listenerCount('SIGTERM')) return
    save()
    process.kill(process.pid, 'SIGTERM')
  })
} else {
  // A thread is ended without warning.
  setInterval(() => { save(); session.post('Profiler.start') }, 500).unref()
}
