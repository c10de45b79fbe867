/** The requests and replies about applications. protobuf/fields.ts explains the notation. */
export const APPLICATION_CALLS_MESSAGES = {
  ApplicationQuery: "name refresh projects[] resourceVersion selector repo appNamespace project[]",
  ApplicationList: "metadata:ListMeta! items:Application[]",
  ApplicationResourceEventsQuery: "name resourceNamespace resourceName resourceUID appNamespace project",
  ApplicationWatchEvent: "type! application:Application!",
  ApplicationCreateRequest: "application:Application? upsert:bool? validate:bool?",
  ApplicationSyncWindowsQuery: "name appNamespace project",
  ApplicationSyncWindowsResponse: `activeWindows:ApplicationSyncWindow[] assignedWindows:ApplicationSyncWindow[]
    canSync:bool!`,
  ApplicationSyncWindow: "kind! schedule! duration! manualSync:bool!",
  RevisionMetadataQuery: "name revision appNamespace project sourceIndex:int32? versionId:int32?",
  RevisionMetadata: `author date:Time tags[] message signatureInfo references:RevisionReference[]
    sourceIntegrityResult:SourceIntegrityCheckResult?`,
  RevisionReference: "commit:CommitMetadata?",
  CommitMetadata: "author date subject body sha repoUrl",
  SourceIntegrityCheckResult: "Checks:SourceIntegrityCheckResultItem[]",
  SourceIntegrityCheckResultItem: "Name Problems[]",
  ChartDetails: "description home maintainers[]",
  OCIMetadata: "createdAt authors imageUrl docsUrl sourceUrl version description",
  ApplicationManifestQuery: "name revision appNamespace project sourcePositions:int64[] revisions[] noCache:bool?",
  ManifestResponse: `manifests[] namespace server revision 6=sourceType verifyResult commands[]
    sourceIntegrityResult:SourceIntegrityCheckResult?`,
  ApplicationManifestQueryWithFilesWrapper: "query:ApplicationManifestQueryWithFiles? chunk:FileChunk?",
  ApplicationManifestQueryWithFiles: "name! checksum! appNamespace? project?",
  FileChunk: "chunk:bytes!",
  ApplicationUpdateRequest: "application:Application? validate:bool? project",
  ApplicationUpdateSpecRequest: "name spec:ApplicationSpec? validate:bool? appNamespace project",
  ApplicationPatchRequest: "name patch? patchType 5=appNamespace project",
  ApplicationDeleteRequest: "name cascade:bool? propagationPolicy appNamespace project",
  ApplicationSyncRequest: `name revision dryRun:bool? prune:bool? strategy:SyncStrategy?
    7=resources:SyncOperationResource[] manifests[] infos:Info[] retryStrategy:RetryStrategy? syncOptions:SyncOptions?
    appNamespace project sourcePositions:int64[] revisions[]`,
  SyncOptions: "items[]",
  ResourcesQuery: "applicationName namespace name version group kind appNamespace project",
  ManagedResourcesResponse: "items:ResourceDiff[]",
  ResourceDiff: `group kind namespace name targetState liveState diff hook:bool normalizedLiveState predictedLiveState
    resourceVersion modified:bool`,
  ApplicationServerSideDiffQuery: "appName appNamespace project liveResources:ResourceDiff[] targetManifests[]",
  ApplicationServerSideDiffResponse: "items:ResourceDiff[] modified:bool!",
  ApplicationTree: "nodes:ResourceNode[] orphanedNodes:ResourceNode[] hosts:HostInfo[] shardsCount:int64",
  ResourceNode: `...resourceRef:ResourceRef parentRefs:ResourceRef[] info:InfoItem[]
    networkingInfo:ResourceNetworkingInfo? resourceVersion images[] health:HealthStatus? createdAt:Time`,
  ResourceRef: "group version kind namespace name uid",
  InfoItem: "name value",
  ResourceNetworkingInfo: `targetLabels{} targetRefs:ResourceRef[] labels{} ingress:LoadBalancerIngress[]
    externalURLs[]`,
  HostInfo: "name resourcesInfo:HostResourceInfo[] systemInfo:NodeSystemInfo labels{}",
  HostResourceInfo: "resourceName requestedByApp:int64 requestedByNeighbors:int64 capacity:int64",
  ApplicationRollbackRequest: "name id:int64? dryRun:bool? prune:bool? 6=appNamespace project",
  OperationTerminateRequest: "name appNamespace project",
  ApplicationResourceRequest: "name namespace resourceName version group kind appNamespace project",
  ApplicationResourceResponse: "manifest!",
  ApplicationResourcePatchRequest: `name namespace resourceName version group kind patch? patchType appNamespace
    project`,
  ResourceActionsListResponse: "actions:ResourceAction[]",
  ResourceAction: "name params:ResourceActionParam[] disabled:bool iconClass displayName",
  ResourceActionParam: "name",
  ResourceActionRunRequest: "name namespace resourceName version group kind action? appNamespace project",
  ResourceActionRunRequestV2: `name namespace resourceName version group kind action? appNamespace project
    resourceActionParameters:ResourceActionParameters[]`,
  ResourceActionParameters: "name! value!",
  ApplicationResourceDeleteRequest: `name namespace resourceName version group kind force:bool? orphan:bool?
    appNamespace project`,
  ApplicationPodLogsQuery: `name namespace podName container sinceSeconds:int64? sinceTime:Time tailLines:int64?
    follow:bool? untilTime filter kind group resourceName previous:bool? appNamespace project matchCase:bool?`,
  LogEntry: "content! timeStamp:Time! last:bool! timeStampStr! podName!",
  ListAppLinksRequest: "name 3=namespace project",
  LinksResponse: "items:LinkInfo[]",
  LinkInfo: "title! url! description? iconClass?",
};
