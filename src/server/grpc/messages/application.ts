/** An Application, and all that it holds. protobuf/fields.ts explains the notation. */
export const APPLICATION_MESSAGES = {
  Application: "metadata:ObjectMeta! spec:ApplicationSpec! status:ApplicationStatus operation:Operation?",
  ApplicationSpec: `source:ApplicationSource? destination:ApplicationDestination! project! syncPolicy:SyncPolicy?
    ignoreDifferences:ResourceIgnoreDifferences[] info:Info[] revisionHistoryLimit:int64? sources:ApplicationSource[]
    sourceHydrator:SourceHydrator?`,
  ApplicationSource: `repoURL! path 4=targetRevision 7=helm:ApplicationSourceHelm?
    kustomize:ApplicationSourceKustomize? 10=directory:ApplicationSourceDirectory? plugin:ApplicationSourcePlugin?
    chart ref name tagPrefix`,
  ApplicationSourceHelm: `valueFiles[] parameters:HelmParameter[] releaseName values
    fileParameters:HelmFileParameter[] version passCredentials:bool ignoreMissingValueFiles:bool skipCrds:bool
    valuesObject:RawJson namespace kubeVersion apiVersions[] skipTests:bool skipSchemaValidation:bool`,
  HelmParameter: "name value forceString:bool",
  HelmFileParameter: "name path",
  ApplicationSourceKustomize: `namePrefix nameSuffix images[] commonLabels{} version commonAnnotations{}
    forceCommonLabels:bool forceCommonAnnotations:bool namespace commonAnnotationsEnvsubst:bool
    replicas:KustomizeReplica[] patches:KustomizePatch[] components[] labelWithoutSelector:bool kubeVersion
    apiVersions[] ignoreMissingComponents:bool labelIncludeTemplates:bool`,
  KustomizeReplica: "name! count:IntOrString!",
  KustomizePatch: "path patch target:KustomizeSelector? options:bool{}",
  KustomizeSelector: "...resId:KustomizeResId annotationSelector labelSelector",
  KustomizeResId: "...gvk:KustomizeGvk name namespace",
  KustomizeGvk: "group version kind",
  ApplicationSourceDirectory: "recurse:bool jsonnet:ApplicationSourceJsonnet exclude include",
  ApplicationSourceJsonnet: "extVars:JsonnetVar[] tlas:JsonnetVar[] libs[]",
  JsonnetVar: "name! value! code:bool",
  ApplicationSourcePlugin: "name env:EnvEntry[] parameters:ApplicationSourcePluginParameter[]",
  EnvEntry: "name! value!",
  ApplicationSourcePluginParameter: "name 3=...map:OptionalMap? ...array:OptionalArray? string?",
  OptionalMap: "map{}!",
  OptionalArray: "array[]!",
  ApplicationDestination: "server namespace name",
  SyncPolicy: `automated:SyncPolicyAutomated? syncOptions[] retry:RetryStrategy?
    managedNamespaceMetadata:ManagedNamespaceMetadata?`,
  SyncPolicyAutomated: "prune:bool? selfHeal:bool? allowEmpty:bool? enabled:bool?",
  RetryStrategy: "limit:int64 backoff:Backoff? refresh:bool",
  Backoff: "duration factor:int64? maxDuration",
  ManagedNamespaceMetadata: "labels{} annotations{}",
  ResourceIgnoreDifferences: "group kind! name namespace jsonPointers[] jqPathExpressions[] managedFieldsManagers[]",
  Info: "name! value!",
  SourceHydrator: "drySource:DrySource! syncSource:SyncSource! hydrateTo:HydrateTo?",
  DrySource: `repoURL! targetRevision! path! helm:ApplicationSourceHelm? kustomize:ApplicationSourceKustomize?
    directory:ApplicationSourceDirectory? plugin:ApplicationSourcePlugin?`,
  SyncSource: "targetBranch! path! repoURL",
  HydrateTo: "targetBranch!",
  ApplicationStatus: `resources:ResourceStatus[] sync:SyncStatus health:AppHealthStatus history:RevisionHistory[]
    conditions:ApplicationCondition[] reconciledAt:Time operationState:OperationState? observedAt:Time sourceType
    summary:ApplicationSummary resourceHealthSource sourceTypes[] controllerNamespace
    sourceHydrator:SourceHydratorStatus`,
  ResourceStatus: `group version kind namespace name status health:HealthStatus? hook:bool requiresPruning:bool
    syncWave:int64 requiresDeletionConfirmation:bool`,
  HealthStatus: "status message lastTransitionTime:Time",
  SyncStatus: "status! comparedTo:ComparedTo revision revisions[]",
  ComparedTo: `source:ApplicationSource destination:ApplicationDestination! sources:ApplicationSource[]
    ignoreDifferences:ResourceIgnoreDifferences[]`,
  AppHealthStatus: "status message lastTransitionTime:Time",
  RevisionHistory: `2=revision 4=deployedAt:Time id:int64! source:ApplicationSource deployStartedAt:Time
    sources:ApplicationSource[] revisions[] initiatedBy:OperationInitiator`,
  OperationInitiator: "username automated:bool",
  ApplicationCondition: "type! message! lastTransitionTime:Time",
  OperationState: `operation:Operation! phase! message syncResult:SyncOperationResult? 6=startedAt:Time
    finishedAt:Time retryCount:int64`,
  Operation: "sync:SyncOperation? initiatedBy:OperationInitiator info:Info[] retry:RetryStrategy",
  SyncOperation: `revision prune:bool dryRun:bool syncStrategy:SyncStrategy? 6=resources:SyncOperationResource[]
    source:ApplicationSource? manifests[] syncOptions[] sources:ApplicationSource[] revisions[]
    autoHealAttemptsCount:int64`,
  SyncStrategy: "apply:SyncStrategyApply? hook:SyncStrategyHook?",
  SyncStrategyApply: "force:bool",
  SyncStrategyHook: "...syncStrategyApply:SyncStrategyApply",
  SyncOperationResource: "group kind! name! namespace",
  SyncOperationResult: `resources:ResourceResult[] revision! source:ApplicationSource sources:ApplicationSource[]
    revisions[] managedNamespaceMetadata:ManagedNamespaceMetadata?`,
  ResourceResult: "group! version! kind! namespace! name! status message hookType hookPhase syncPhase images[]",
  ApplicationSummary: "externalURLs[] images[] isAppOfApps:bool",
  SourceHydratorStatus: `lastSuccessfulOperation:SuccessfulHydrateOperation? currentOperation:HydrateOperation?
    lastComparedDryRevision`,
  SuccessfulHydrateOperation: "5=drySHA hydratedSHA sourceHydrator:SourceHydrator",
  HydrateOperation: "startedAt:Time finishedAt:Time phase! message! drySHA hydratedSHA sourceHydrator:SourceHydrator",
};
