import type { Facts } from '../facts.ts'
import type { Cause } from '../finding.ts'
import { SECRETS } from '../kinds.ts'
import type { Subject } from './containers.ts'
import { signatureOf } from './signature.ts'

/** The runtime wraps an error in several layers, which repeat the image or the sandbox's ID. */
const WRAPPING =
  /(?:(?:Back-off pulling|failed to (?:pull(?: and unpack)?|resolve)) (?:image|reference) "[^"]*"|rpc error|ErrImagePull): |code = \w+ desc = | "[\da-f]{64}"/gi
/** These would meet a pull of any image. */
const OF_THE_REGISTRY =
  /dial tcp|x509|TLS handshake|Too ?Many ?Requests|\b50[0234] [A-Z]|HTTP response to HTTPS/i
const NO_LOGIN = /authoriz|authenticat|denied|credentials|\b40[13] [A-Z]/i

export function runtimeWords(message: string): string {
  return message.replace(WRAPPING, '')
}

export function imagePull({ pod, spec, status, title }: Subject, facts: Facts): Cause | undefined {
  const { reason = '', message = '' } = status.state?.waiting ?? {}
  if (!/Image|Registry|Signature/.test(reason)) return undefined
  const image = spec.image ?? status.image
  const told = facts
    .warnings(pod)
    .find((event) => event.message?.startsWith(`Failed to pull image "${image}"`))
  const words = runtimeWords(told?.message ?? message)
  const absent = pod.spec?.imagePullSecrets?.find(
    ({ name }) => name && facts.find(SECRETS, name, pod.metadata.namespace) === null,
  )
  const secret = absent ? `, and its pull Secret ${absent.name} doesn't exist` : ''
  const registry = /^(?:[^/]*[.:][^/]*|localhost)(?=\/)/.exec(image)?.[0] ?? 'docker.io'
  const isOfRegistry = OF_THE_REGISTRY.test(words)
  // A pull Secret that is missing does no harm until the registry asks for a login.
  const secrets =
    absent?.name && NO_LOGIN.test(words)
      ? [{ kind: SECRETS.kind, name: absent.name, namespace: pod.metadata.namespace }]
      : []
  return {
    text: `${title} can't pull image ${image} (${reason})${secret}`,
    evidence: [words],
    culprits: isOfRegistry ? [{ kind: 'Registry', name: registry }] : secrets,
    signatures: signatureOf(pod, image, words),
  }
}
