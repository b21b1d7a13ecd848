import type { KubeObject } from '../../kubectl/object.ts'
import { hideCredentialsIn } from '../../redact/credentials.ts'
import type { Settings } from '../../store/settings.ts'
import { isMap, type JsonMap, valueAt } from '../../text/json.ts'

/** The values at dotted paths, by path. `metadata.` may be left out. What isn't there is null. */
export function pickFields(object: KubeObject, paths: string[], settings: Settings): JsonMap {
  // Hidden first: taken out of its object, a variable's value has no name to be known by.
  const shown = settings.hideCredentials ? hideCredentialsIn(object) : object
  const at = (steps: string[]): unknown =>
    follow(shown, steps) ?? follow(shown, ['metadata', ...steps]) ?? null
  return Object.fromEntries(paths.map((path) => [path, at(stepsOf(path))]))
}

/** Takes JSONPath's spellings too: `{.spec.containers[*].image}`, `labels['a.io/b']`. */
function stepsOf(path: string): string[] {
  return path.split(/[.[\]{}$'"\\\s]+/).filter(Boolean)
}

function follow(value: unknown, steps: string[]): unknown {
  const [step, ...rest] = steps
  if (step === undefined) return value
  if (Array.isArray(value)) return followList(value, step, rest)
  if (!isMap(value)) return undefined
  if (step === '*') return followList(Object.values(value), step, rest)

  // A key may itself hold dots, like `app.kubernetes.io/name` or `.dockerconfigjson`.
  for (let length = steps.length; length > 0; length--) {
    const key = steps.slice(0, length).join('.')
    const found = follow(valueAt(value, [key]) ?? valueAt(value, [`.${key}`]), steps.slice(length))
    if (found !== undefined) return found
  }
  return undefined
}

/** A step into a list is an index, a field of every entry, or one entry's name or type. */
function followList(list: unknown[], step: string, rest: string[]): unknown {
  if (/^-?\d+$/.test(step)) return follow(list.at(Number(step)), rest)

  const each = list.map((entry) => follow(entry, step === '*' ? rest : [step, ...rest]))
  // The nulls keep each value in line with those of another path through the same list.
  if (each.some((value) => value !== undefined)) return each.map((value) => value ?? null)
  const named = list.find((entry) => isMap(entry) && (entry.name ?? entry.type) === step)
  return follow(named, rest)
}
