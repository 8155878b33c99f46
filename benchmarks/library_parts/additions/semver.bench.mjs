import { bench } from 'vitest'
import semver from './index.js'

const versions = Array.from({ length: 60 }, (_, n) => `${n % 7}.${(n * 5) % 11}.${(n * 3) % 13}`)

bench('sort', () => {
  semver.sort([...versions])
})
bench('maxSatisfying', () => {
  semver.maxSatisfying(versions, '^2.1.0 || >=5.3.0')
})
bench('coerce', () => {
  versions.forEach((version) => semver.coerce(`release ${version}`))
})
bench('inc', () => {
  versions.forEach((version) => semver.inc(version, 'minor'))
})
