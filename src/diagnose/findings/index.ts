import type { Facts } from '../facts.ts'
import type { Finding } from '../finding.ts'
import { customFindings } from './custom.ts'
import { deletionFindings } from './deletions.ts'
import { apiServiceFindings, conversionFindings, webhookFindings } from './extensions.ts'
import { heldBackFindings } from './held-back.ts'
import { helmFindings } from './helm.ts'
import { jobFindings } from './jobs.ts'
import { nodeFindings } from './nodes.ts'
import { otherPodFindings } from './other-pods.ts'
import { rivalIngressFindings } from './rival-ingresses.ts'
import { isRouting, routeFindings } from './routes.ts'
import { autoscalerFindings, budgetFindings } from './scaling.ts'
import { serviceFindings } from './services.ts'
import { storageFindings } from './storage.ts'
import { workloadFindings } from './workloads.ts'

/** Of two findings about one object, the earlier stands, unless it is a mere consequence. */
const RULES: ((facts: Facts) => Finding[])[] = [
  nodeFindings,
  deletionFindings,
  workloadFindings,
  heldBackFindings,
  jobFindings,
  otherPodFindings,
  storageFindings,
  serviceFindings,
  routeFindings,
  rivalIngressFindings,
  autoscalerFindings,
  budgetFindings,
  webhookFindings,
  apiServiceFindings,
  conversionFindings,
  helmFindings,
  (facts) => customFindings(facts, isRouting),
]

export function findingsOf(facts: Facts): Finding[] {
  return RULES.flatMap((rule) => rule(facts))
}
