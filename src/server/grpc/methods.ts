/**
 * Argo CD's gRPC methods. Each is `Request -> Reply, METHOD path body`, and is answered by that REST route.
 * A path lies under /api/v1 unless it starts with a slash. `{a.b|c}` in it is the first of these fields that is set.
 * `body` is the field that the route takes as its body. Without one, that is the whole request.
 */
export const METHODS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "account.AccountService": {
    CanI: "CanIRequest -> CanIResponse, GET account/can-i/{resource}/{action}/{subresource}",
    UpdatePassword: "UpdatePasswordRequest -> Empty, PUT account/password",
    ListAccounts: "Empty -> AccountsList, GET account",
    GetAccount: "GetAccountRequest -> Account, GET account/{name}",
    CreateToken: "CreateTokenRequest -> CreateTokenResponse, POST account/{name}/token",
    DeleteToken: "DeleteTokenRequest -> Empty, DELETE account/{name}/token/{id}",
  },
  "application.ApplicationService": {
    List: "ApplicationQuery -> ApplicationList, GET applications",
    ListResourceEvents: "ApplicationResourceEventsQuery -> EventList, GET applications/{name}/events",
    Watch: "ApplicationQuery -> stream ApplicationWatchEvent, GET stream/applications",
    Create: "ApplicationCreateRequest -> Application, POST applications application",
    Get: "ApplicationQuery -> Application, GET applications/{name}",
    GetApplicationSyncWindows:
      "ApplicationSyncWindowsQuery -> ApplicationSyncWindowsResponse, GET applications/{name}/syncwindows",
    RevisionMetadata:
      "RevisionMetadataQuery -> RevisionMetadata, GET applications/{name}/revisions/{revision}/metadata",
    RevisionChartDetails:
      "RevisionMetadataQuery -> ChartDetails, GET applications/{name}/revisions/{revision}/chartdetails",
    GetOCIMetadata: "RevisionMetadataQuery -> OCIMetadata, GET applications/{name}/revisions/{revision}/ocimetadata",
    GetManifests: "ApplicationManifestQuery -> ManifestResponse, GET applications/{name}/manifests",
    GetManifestsWithFiles:
      "stream ApplicationManifestQueryWithFilesWrapper -> ManifestResponse, POST applications/manifestsWithFiles",
    Update: "ApplicationUpdateRequest -> Application, PUT applications/{application.metadata.name} application",
    UpdateSpec: "ApplicationUpdateSpecRequest -> ApplicationSpec, PUT applications/{name}/spec spec",
    Patch: "ApplicationPatchRequest -> Application, PATCH applications/{name}",
    Delete: "ApplicationDeleteRequest -> Empty, DELETE applications/{name}",
    Sync: "ApplicationSyncRequest -> Application, POST applications/{name}/sync",
    ManagedResources:
      "ResourcesQuery -> ManagedResourcesResponse, GET applications/{applicationName}/managed-resources",
    ServerSideDiff:
      "ApplicationServerSideDiffQuery -> ApplicationServerSideDiffResponse, GET applications/{appName}/server-side-diff",
    ResourceTree: "ResourcesQuery -> ApplicationTree, GET applications/{applicationName}/resource-tree",
    WatchResourceTree:
      "ResourcesQuery -> stream ApplicationTree, GET stream/applications/{applicationName}/resource-tree",
    Rollback: "ApplicationRollbackRequest -> Application, POST applications/{name}/rollback",
    TerminateOperation: "OperationTerminateRequest -> Empty, DELETE applications/{name}/operation",
    GetResource: "ApplicationResourceRequest -> ApplicationResourceResponse, GET applications/{name}/resource",
    PatchResource:
      "ApplicationResourcePatchRequest -> ApplicationResourceResponse, POST applications/{name}/resource patch",
    ListResourceActions:
      "ApplicationResourceRequest -> ResourceActionsListResponse, GET applications/{name}/resource/actions",
    RunResourceAction: "ResourceActionRunRequest -> Empty, POST applications/{name}/resource/actions action",
    RunResourceActionV2: "ResourceActionRunRequestV2 -> Empty, POST applications/{name}/resource/actions/v2",
    DeleteResource: "ApplicationResourceDeleteRequest -> Empty, DELETE applications/{name}/resource",
    PodLogs: "ApplicationPodLogsQuery -> stream LogEntry, GET applications/{name}/logs",
    ListLinks: "ListAppLinksRequest -> LinksResponse, GET applications/{name}/links",
    ListResourceLinks: "ApplicationResourceRequest -> LinksResponse, GET applications/{name}/resource/links",
  },
  "applicationset.ApplicationSetService": {
    Get: "ApplicationSetGetQuery -> ApplicationSet, GET applicationsets/{name}",
    Generate: "ApplicationSetGenerateRequest -> ApplicationSetGenerateResponse, POST applicationsets/generate",
    List: "ApplicationSetListQuery -> ApplicationSetList, GET applicationsets",
    Create: "ApplicationSetCreateRequest -> ApplicationSet, POST applicationsets applicationset",
    Delete: "ApplicationSetDeleteRequest -> ApplicationSetResponse, DELETE applicationsets/{name}",
    ResourceTree: "ApplicationSetTreeQuery -> ApplicationSetTree, GET applicationsets/{name}/resource-tree",
    ListResourceEvents: "ApplicationSetGetQuery -> EventList, GET applicationsets/{name}/events",
    Watch: "ApplicationSetWatchQuery -> stream ApplicationSetWatchEvent, GET stream/applicationsets",
  },
  "certificate.CertificateService": {
    ListCertificates: "RepositoryCertificateQuery -> RepositoryCertificateList, GET certificates",
    CreateCertificate:
      "RepositoryCertificateCreateRequest -> RepositoryCertificateList, POST certificates certificates",
    DeleteCertificate: "RepositoryCertificateQuery -> RepositoryCertificateList, DELETE certificates",
  },
  "cluster.ClusterService": {
    List: "ClusterQuery -> ClusterList, GET clusters",
    Create: "ClusterCreateRequest -> Cluster, POST clusters cluster",
    Get: "ClusterQuery -> Cluster, GET clusters/{id.value|server|name}",
    Update: "ClusterUpdateRequest -> Cluster, PUT clusters/{id.value|cluster.server} cluster",
    Delete: "ClusterQuery -> Empty, DELETE clusters/{id.value|server|name}",
    RotateAuth: "ClusterQuery -> Empty, POST clusters/{id.value|server|name}/rotate-auth",
    InvalidateCache: "ClusterQuery -> Cluster, POST clusters/{id.value|server|name}/invalidate-cache",
  },
  "cluster.SettingsService": {
    Get: "Empty -> Settings, GET settings",
    GetPlugins: "Empty -> SettingsPluginsResponse, GET settings/plugins",
  },
  "gpgkey.GPGKeyService": {
    List: "GnuPGPublicKeyQuery -> GnuPGPublicKeyList, GET gpgkeys",
    Get: "GnuPGPublicKeyQuery -> GnuPGPublicKey, GET gpgkeys/{keyID}",
    Create: "GnuPGPublicKeyCreateRequest -> GnuPGPublicKeyCreateResponse, POST gpgkeys publickey",
    Delete: "GnuPGPublicKeyQuery -> Empty, DELETE gpgkeys",
  },
  "notification.NotificationService": {
    ListTriggers: "Empty -> NamedList, GET notifications/triggers",
    ListServices: "Empty -> NamedList, GET notifications/services",
    ListTemplates: "Empty -> NamedList, GET notifications/templates",
  },
  "project.ProjectService": {
    CreateToken: "ProjectTokenCreateRequest -> ProjectTokenResponse, POST projects/{project}/roles/{role}/token",
    DeleteToken: "ProjectTokenDeleteRequest -> Empty, DELETE projects/{project}/roles/{role}/token/{iat}",
    Create: "ProjectCreateRequest -> AppProject, POST projects",
    List: "ProjectQuery -> AppProjectList, GET projects",
    GetDetailedProject: "ProjectQuery -> DetailedProjectsResponse, GET projects/{name}/detailed",
    Get: "ProjectQuery -> AppProject, GET projects/{name}",
    GetGlobalProjects: "ProjectQuery -> GlobalProjectsResponse, GET projects/{name}/globalprojects",
    Update: "ProjectUpdateRequest -> AppProject, PUT projects/{project.metadata.name}",
    Delete: "ProjectQuery -> Empty, DELETE projects/{name}",
    ListEvents: "ProjectQuery -> EventList, GET projects/{name}/events",
    GetSyncWindowsState: "SyncWindowsQuery -> SyncWindowsResponse, GET projects/{name}/syncwindows",
    ListLinks: "ListProjectLinksRequest -> LinksResponse, GET projects/{name}/links",
  },
  "repocreds.RepoCredsService": {
    ListRepositoryCredentials: "RepoCredsQuery -> RepoCredsList, GET repocreds",
    ListWriteRepositoryCredentials: "RepoCredsQuery -> RepoCredsList, GET write-repocreds",
    CreateRepositoryCredentials: "RepoCredsCreateRequest -> RepoCreds, POST repocreds creds",
    CreateWriteRepositoryCredentials: "RepoCredsCreateRequest -> RepoCreds, POST write-repocreds creds",
    UpdateRepositoryCredentials: "RepoCredsUpdateRequest -> RepoCreds, PUT repocreds/{creds.url} creds",
    UpdateWriteRepositoryCredentials: "RepoCredsUpdateRequest -> RepoCreds, PUT write-repocreds/{creds.url} creds",
    DeleteRepositoryCredentials: "RepoCredsDeleteRequest -> Empty, DELETE repocreds/{url}",
    DeleteWriteRepositoryCredentials: "RepoCredsDeleteRequest -> Empty, DELETE write-repocreds/{url}",
  },
  "repository.RepositoryService": {
    List: "RepoQuery -> RepositoryList, GET repositories",
    Get: "RepoQuery -> Repository, GET repositories/{repo}",
    GetWrite: "RepoQuery -> Repository, GET write-repositories/{repo}",
    ListRepositories: "RepoQuery -> RepositoryList, GET repositories",
    ListWriteRepositories: "RepoQuery -> RepositoryList, GET write-repositories",
    ListRefs: "RepoQuery -> Refs, GET repositories/{repo}/refs",
    ListOCITags: "RepoQuery -> Refs, GET repositories/{repo}/oci-tags",
    ListApps: "RepoAppsQuery -> RepoAppsResponse, GET repositories/{repo}/apps",
    GetAppDetails: "RepoAppDetailsQuery -> RepoAppDetailsResponse, POST repositories/{source.repoURL}/appdetails",
    GetHelmCharts: "RepoQuery -> HelmChartsResponse, GET repositories/{repo}/helmcharts",
    Create: "RepoCreateRequest -> Repository, POST repositories repo",
    CreateRepository: "RepoCreateRequest -> Repository, POST repositories repo",
    CreateWriteRepository: "RepoCreateRequest -> Repository, POST write-repositories repo",
    Update: "RepoUpdateRequest -> Repository, PUT repositories/{repo.repo} repo",
    UpdateRepository: "RepoUpdateRequest -> Repository, PUT repositories/{repo.repo} repo",
    UpdateWriteRepository: "RepoUpdateRequest -> Repository, PUT write-repositories/{repo.repo} repo",
    Delete: "RepoQuery -> Empty, DELETE repositories/{repo}",
    DeleteRepository: "RepoQuery -> Empty, DELETE repositories/{repo}",
    DeleteWriteRepository: "RepoQuery -> Empty, DELETE write-repositories/{repo}",
    ValidateAccess: "RepoAccessQuery -> Empty, POST repositories/{repo}/validate repo",
    ValidateWriteAccess: "RepoAccessQuery -> Empty, POST write-repositories/{repo}/validate repo",
  },
  "session.SessionService": {
    GetUserInfo: "Empty -> GetUserInfoResponse, GET session/userinfo",
    Create: "SessionCreateRequest -> SessionResponse, POST session",
    Delete: "Empty -> SessionResponse, DELETE session",
  },
  "version.VersionService": {
    Version: "Empty -> VersionMessage, GET /api/version",
  },
};
