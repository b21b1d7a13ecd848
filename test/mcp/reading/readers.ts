import { connect, makeHome } from '../../support/index.ts'

/** Calls tools on the cluster `demo`, in one namespace unless a call says otherwise. */
export async function reader(
  namespace: string | undefined,
  options: Parameters<typeof makeHome>[0] = {},
) {
  const { call } = await connect({ home: makeHome(options) })
  return (tool: string, input: object = {}) => call(tool, { cluster: 'demo', namespace, ...input })
}

/** One reader for each way to read. */
export function bothReaders(namespace: string) {
  return Promise.all([reader(namespace), reader(namespace, { settings: { reads: 'one-shot' } })])
}

export function configMap(name: string, data: object = {}, labels: object = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels }, data }
}

export function definition(group: string, kind: string, additionalPrinterColumns: object[] = []) {
  const plural = `${kind.toLowerCase()}s`
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, additionalPrinterColumns }],
    },
  }
}
