import { type KubeObject, objectsAt, valueAt } from "../../model/index.ts";
import {
  anyItem,
  byState,
  type Check,
  firstOf,
  observed,
  ready,
  state,
  trueOrFalse,
  when,
  whileTrue,
} from "../checks.ts";
import {
  byConditions,
  conditionsOf,
  decideOrWait,
  generationAt,
  type Health,
  is,
  NOT_OBSERVED,
  type Rules,
  sameRule,
  verdict,
} from "../conditions.ts";

function clusterExternalSecret(object: KubeObject): Health {
  // Its conditions are a history, with the present one last.
  const latest = conditionsOf(object).slice(-1);
  return decideOrWait(
    latest,
    [is("Ready", "True"), "Healthy"],
    [is("PartiallyReady", "True"), "Degraded"],
    [is("NotReady", "True"), "Degraded"],
  );
}

const compliance = state("status.compliant", { Healthy: ["Compliant"] }, "Degraded");

const evaluated: Check = (object) =>
  generationAt(object, "status", "lastEvaluatedGeneration") === object.metadata.generation ? undefined : NOT_OBSERVED;

/** A policy whose placements select no cluster gets no verdict on its compliance. */
const placedNowhere: Check = ({ status }) =>
  objectsAt(status, "placement").length > 0 && !valueAt(status, "status")
    ? verdict("Healthy", "It applies to no cluster")
    : undefined;

export const SECURITY_RULES: Rules = {
  "cert-manager.io/Certificate": byConditions([is("Issuing", "True"), "Progressing"], ...trueOrFalse("Ready")),
  ...sameRule("cert-manager.io", ["Issuer", "ClusterIssuer"], ready),
  ...sameRule("certmanager.k8s.io", ["Certificate", "Issuer"], ready),
  "networking.gke.io/ManagedCertificate": firstOf(
    anyItem("status.domainStatus", "status", { Degraded: [/^Failed/] }),
    byState("status.certificateStatus", { Healthy: ["Active"] }),
  ),
  ...sameRule("external-secrets.io", ["ExternalSecret", "PushSecret", "SecretStore", "ClusterSecretStore"], ready),
  "external-secrets.io/ClusterExternalSecret": clusterExternalSecret,
  "kubernetes-client.io/ExternalSecret": byState("status.status", { Healthy: ["SUCCESS"], Degraded: [/^ERROR/] }),
  "bitnami.com/SealedSecret": byConditions(...trueOrFalse("Synced")),
  "onepassword.com/OnePasswordItem": ready,
  "k8s.keycloak.org/Keycloak": firstOf(whileTrue({ HasErrors: "Degraded", Ready: "Healthy" })),
  "iammanager.keikoproj.io/Iamrole": byState("status.state", {
    Healthy: ["Ready"],
    Degraded: ["Error", "RolesMaxLimitReached", "PolicyNotAllowed", "RoleNameNotAvailable"],
  }),
  "kyverno.io/Policy": firstOf(whileTrue({ Ready: "Healthy" })),
  "policy.open-cluster-management.io/Policy": firstOf(
    state("spec.disabled", { Healthy: ["true"] }),
    compliance,
    placedNowhere,
  ),
  "policy.open-cluster-management.io/CertificatePolicy": firstOf(compliance),
  "policy.open-cluster-management.io/ConfigurationPolicy": firstOf(evaluated, compliance),
  "policy.open-cluster-management.io/OperatorPolicy": firstOf(observed, when(...trueOrFalse("Compliant"))),
};
