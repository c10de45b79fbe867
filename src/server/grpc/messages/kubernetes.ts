/** Kubernetes' own types. protobuf/fields.ts explains the notation. */
export const KUBERNETES_MESSAGES = {
  ObjectMeta: `name generateName namespace selfLink uid resourceVersion generation:int64 creationTimestamp:Time
    deletionTimestamp:Time deletionGracePeriodSeconds:int64? labels{} annotations{} ownerReferences:OwnerReference[]
    finalizers[] 17=managedFields:ManagedFieldsEntry[]`,
  Time: "seconds:int64 nanos:int32",
  OwnerReference: "kind 3=name uid apiVersion controller:bool? blockOwnerDeletion:bool?",
  ManagedFieldsEntry: "manager operation apiVersion time:Time 6=fieldsType fieldsV1:RawJson subresource",
  RawJson: "text:bytes",
  IntOrString: "type:int64 intVal:int32 strVal",
  LabelSelector: "matchLabels{} matchExpressions:LabelSelectorRequirement[]",
  LabelSelectorRequirement: "key! operator! values[]",
  GroupKind: "group! kind!",
  Empty: "",
  ListMeta: "selfLink resourceVersion continue remainingItemCount:int64? shardInfo:ShardInfo?",
  ShardInfo: "selector",
  EventList: "metadata:ListMeta? items:Event[]",
  Event: `metadata:ObjectMeta? involvedObject:ObjectReference? reason message source:EventSource? firstTimestamp:Time
    lastTimestamp:Time count:int32 type eventTime:MicroTime series:EventSeries? action related:ObjectReference?
    reportingComponent reportingInstance`,
  ObjectReference: "kind namespace name uid apiVersion resourceVersion fieldPath",
  EventSource: "component host",
  MicroTime: "seconds:int64 nanos:int32",
  EventSeries: "count:int32 lastObservedTime:MicroTime",
  LoadBalancerIngress: "ip hostname ipMode? ports:PortStatus[]",
  PortStatus: "port:int32 protocol error?",
  NodeSystemInfo: `machineID systemUUID bootID kernelVersion osImage containerRuntimeVersion kubeletVersion
    kubeProxyVersion operatingSystem architecture swap:NodeSwapStatus?`,
  NodeSwapStatus: "capacity:int64?",
};
