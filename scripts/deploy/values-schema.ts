// The chart's values.schema.json, by which Helm refuses a misspelt key or a value of the wrong type.
import * as z from "zod";

const [flag, text] = [z.boolean(), z.string()];
const anything = z.looseObject({});
const list = z.array(anything);
const texts = z.record(text, text);
const containers = z.array(z.looseObject({ name: text, image: text }));
const some = (shape: z.ZodRawShape) => z.strictObject(shape).partial();

export const valuesSchema = z.toJSONSchema(
  some({
    // Helm gives it to a chart that another depends on.
    global: anything,
    image: some({ repository: text, tag: text }),
    imagePullSecrets: list,
    replicas: z.int32().min(0),
    resources: some({ requests: anything, limits: anything }),
    extraArgs: z.array(text),
    clusterAdmin: flag,
    defaultProject: flag,
    insecure: flag.nullable(),
    service: some({ type: z.enum(["ClusterIP", "NodePort", "LoadBalancer"]), annotations: texts }),
    ingress: some({ enabled: flag, host: text, className: text, tlsSecretName: text, annotations: texts }),
    httpRoute: some({ enabled: flag, parentRefs: list, hostnames: z.array(text) }),
    plugins: some({ sidecars: containers, serverImage: text, initContainers: containers, user: z.int32().min(1) }),
    serviceMonitor: some({ enabled: flag, interval: text, labels: texts }),
    prometheusRule: some({ enabled: flag, labels: texts }),
    dashboard: some({ enabled: flag, labels: texts }),
    networkPolicy: some({ enabled: flag, httpFrom: list, metricsFrom: list, egress: list }),
    env: list,
    envFrom: list,
    volumeMounts: list,
    volumes: list,
    podAnnotations: texts,
    podLabels: texts,
    nodeSelector: texts,
    tolerations: list,
    affinity: anything,
    priorityClassName: text,
    serviceAccount: some({ annotations: texts }),
  }),
  { target: "draft-7" },
);
