/** Accounts, sessions, clusters and settings. protobuf/fields.ts explains the notation. */
export const SETTINGS_MESSAGES = {
  NamedList: "items:Named[]",
  Named: "name!",
  CanIRequest: "resource action subresource",
  CanIResponse: "value",
  UpdatePasswordRequest: "newPassword currentPassword name",
  AccountsList: "items:Account[]",
  Account: "name enabled:bool capabilities[] tokens:AccountToken[]",
  AccountToken: "id issuedAt:int64 expiresAt:int64",
  GetAccountRequest: "name",
  CreateTokenRequest: "name expiresIn:int64 id",
  CreateTokenResponse: "token",
  DeleteTokenRequest: "name id",
  ClusterQuery: "server name id:ClusterID?",
  ClusterID: "type value",
  ClusterList: "metadata:ListMeta items:Cluster[]",
  Cluster: `server! name! config:ClusterConfig! connectionState:ConnectionState serverVersion namespaces[]
    refreshRequestedAt:Time info:ClusterInfo shard:int64? clusterResources:bool project labels{} annotations{}`,
  ClusterConfig: `username password bearerToken tlsClientConfig:TLSClientConfig! awsAuthConfig:AWSAuthConfig?
    execProviderConfig:ExecProviderConfig? disableCompression:bool proxyUrl`,
  TLSClientConfig: "insecure:bool! serverName certData:bytes keyData:bytes caData:bytes",
  AWSAuthConfig: "clusterName roleARN profile",
  ExecProviderConfig: "command args[] env{} apiVersion installHint provideClusterInfo:bool config:RawJson",
  ConnectionState: "status! message! attemptedAt:Time",
  ClusterInfo: `connectionState:ConnectionState serverVersion cacheInfo:ClusterCacheInfo applicationsCount:int64!
    apiVersions[]`,
  ClusterCacheInfo: "resourcesCount:int64 apisCount:int64 lastCacheSyncTime:Time",
  ClusterCreateRequest: "cluster:Cluster? upsert:bool",
  ClusterUpdateRequest: "cluster:Cluster? updatedFields[] id:ClusterID?",
  Settings: `url dexConfig:DexConfig? oidcConfig:OIDCConfig? appLabelKey resourceOverrides:ResourceOverride{}
    statusBadgeEnabled:bool googleAnalytics:GoogleAnalyticsConfig? kustomizeOptions:KustomizeOptions? help:Help?
    plugins:Named[] userLoginsDisabled:bool configManagementPlugins:ConfigManagementPlugin[] kustomizeVersions[]
    uiCssURL uiBannerContent uiBannerURL passwordPattern trackingMethod uiBannerPermanent:bool uiBannerPosition
    statusBadgeRootUrl execEnabled:bool controllerNamespace appsInAnyNamespaceEnabled:bool impersonationEnabled:bool
    installationID additionalUrls[] hydratorEnabled:bool syncWithReplaceAllowed:bool`,
  DexConfig: "connectors:Connector[]",
  Connector: "name type",
  OIDCConfig: "name issuer clientID cliClientID scopes[] idTokenClaims:Claim{} enablePKCEAuthentication:bool",
  Claim: "essential:bool value values[]",
  ResourceOverride: `healthLua ignoreDifferences:OverrideIgnoreDiff actions knownTypeFields:KnownTypeField[]
    useOpenLibs:bool ignoreResourceUpdates:OverrideIgnoreDiff`,
  OverrideIgnoreDiff: "jsonPointers[] jqPathExpressions[] managedFieldsManagers[]",
  KnownTypeField: "field type",
  GoogleAnalyticsConfig: "trackingID anonymizeUsers:bool",
  KustomizeOptions: "BuildOptions BinaryPath Versions:KustomizeVersion[]",
  KustomizeVersion: "Name Path BuildOptions",
  Help: "chatUrl chatText binaryUrls{}",
  ConfigManagementPlugin: "name! init:Command? generate:Command! lockRepo:bool",
  Command: "command[] args[]",
  SettingsPluginsResponse: "plugins:Named[]",
  GetUserInfoResponse: "loggedIn:bool username iss groups[]",
  SessionCreateRequest: "username password token",
  SessionResponse: "token",
  VersionMessage: `Version BuildDate GitCommit GitTag GitTreeState GoVersion Compiler Platform 10=KustomizeVersion
    HelmVersion KubectlVersion JsonnetVersion ExtraBuildInfo`,
};
