/** A project, and the calls about it. protobuf/fields.ts explains the notation. */
export const PROJECT_MESSAGES = {
  AppProject: "metadata:ObjectMeta! spec:AppProjectSpec! status:AppProjectStatus",
  AppProjectSpec: `sourceRepos[] destinations:ApplicationDestination[] description roles:ProjectRole[]
    clusterResourceWhitelist:ClusterResourceRestrictionItem[] namespaceResourceBlacklist:GroupKind[]
    orphanedResources:OrphanedResourcesMonitorSettings? syncWindows:SyncWindow[]
    namespaceResourceWhitelist:GroupKind[] signatureKeys:SignatureKey[]
    clusterResourceBlacklist:ClusterResourceRestrictionItem[] sourceNamespaces[] permitOnlyProjectScopedClusters:bool
    destinationServiceAccounts:ApplicationDestinationServiceAccount[] sourceIntegrity:SourceIntegrity?`,
  ProjectRole: "name! description policies[] jwtTokens:JWTToken[] groups[]",
  JWTToken: "iat:int64! exp:int64 id",
  ClusterResourceRestrictionItem: "group! kind! name",
  OrphanedResourcesMonitorSettings: "warn:bool? ignore:OrphanedResourceKey[]",
  OrphanedResourceKey: "group kind name",
  SyncWindow: `kind schedule duration applications[] namespaces[] clusters[] manualSync:bool timeZone andOperator:bool
    description syncOverrun:bool`,
  SignatureKey: "keyID!",
  ApplicationDestinationServiceAccount: "server! namespace defaultServiceAccount!",
  SourceIntegrity: "git:SourceIntegrityGit?",
  SourceIntegrityGit: "policies:SourceIntegrityGitPolicy[]",
  SourceIntegrityGitPolicy: "repos:SourceIntegrityGitPolicyRepo[] gpg:SourceIntegrityGitPolicyGPG?",
  SourceIntegrityGitPolicyRepo: "url!",
  SourceIntegrityGitPolicyGPG: "mode! 3=keys[]",
  AppProjectStatus: "jwtTokensByRole:JWTTokens{}",
  JWTTokens: "items:JWTToken[]",
  ProjectTokenCreateRequest: "project description role expiresIn:int64 id",
  ProjectTokenResponse: "token",
  ProjectTokenDeleteRequest: "project role iat:int64! id",
  ProjectCreateRequest: "project:AppProject? upsert:bool",
  ProjectQuery: "name",
  AppProjectList: "metadata:ListMeta! items:AppProject[]",
  DetailedProjectsResponse: `globalProjects:AppProject[] project:AppProject? repositories:Repository[]
    clusters:Cluster[]`,
  GlobalProjectsResponse: "items:AppProject[]",
  ProjectUpdateRequest: "project:AppProject?",
  SyncWindowsQuery: "name",
  SyncWindowsResponse: "windows:SyncWindow[]",
  ListProjectLinksRequest: "name",
};
