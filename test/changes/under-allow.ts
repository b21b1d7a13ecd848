import * as assert from 'uvu/assert'
import { ALLOW, changing } from '../support/index.ts'

type Input = Record<string, unknown>

/** For tests of warnings: each card shown here proves that its warning makes Allow ask. */
export async function underAllow(namespace: string) {
  const lumovi = await changing({ settings: ALLOW })
  return {
    lumovi,
    warnings: async (tool: string, input: Input) =>
      (await lumovi.preview(tool, input)).warnings.join('\n'),
    unasked: async (tool: string, input: Input) =>
      assert.match((await lumovi.request(tool, input)).text, 'without asking'),
    /** The arguments of patch_resource for a Deployment's pod spec. */
    podPatch: (name: string, spec: object) => ({
      kind: 'deploy',
      name,
      namespace,
      patch: JSON.stringify({ spec: { template: { spec } } }),
    }),
  }
}
