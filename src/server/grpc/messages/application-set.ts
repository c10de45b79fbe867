/** An ApplicationSet, and the calls about it. protobuf/fields.ts explains the notation. */
export const APPLICATION_SET_MESSAGES = {
  ApplicationSet: "metadata:ObjectMeta! spec:ApplicationSetSpec! status:ApplicationSetStatus",
  ApplicationSetSpec: `goTemplate:bool generators:ApplicationSetGenerator[] template:ApplicationSetTemplate!
    syncPolicy:ApplicationSetSyncPolicy? strategy:ApplicationSetStrategy? preservedFields:ApplicationPreservedFields?
    goTemplateOptions[] applyNestedSelectors:bool
    ignoreApplicationDifferences:ApplicationSetResourceIgnoreDifferences[] templatePatch?`,
  ApplicationSetGenerator: `list:ListGenerator? clusters:ClusterGenerator? git:GitGenerator?
    scmProvider:SCMProviderGenerator? clusterDecisionResource:DuckTypeGenerator? pullRequest:PullRequestGenerator?
    matrix:MatrixGenerator? merge:MergeGenerator? selector:LabelSelector? plugin:PluginGenerator?`,
  ListGenerator: "elements:RawJson[] template:ApplicationSetTemplate elementsYaml",
  ApplicationSetTemplate: "metadata:ApplicationSetTemplateMeta! spec:ApplicationSpec!",
  ApplicationSetTemplateMeta: "name namespace labels{} annotations{} finalizers[]",
  ClusterGenerator: "selector:LabelSelector template:ApplicationSetTemplate values{} flatList:bool",
  GitGenerator: `repoURL! directories:GitDirectoryGeneratorItem[] files:GitFileGeneratorItem[] revision!
    requeueAfterSeconds:int64? template:ApplicationSetTemplate pathParamPrefix values{}`,
  GitDirectoryGeneratorItem: "path! exclude:bool",
  GitFileGeneratorItem: "path! exclude:bool",
  SCMProviderGenerator: `github:SCMProviderGeneratorGithub? gitlab:SCMProviderGeneratorGitlab?
    bitbucket:SCMProviderGeneratorBitbucket? bitbucketServer:SCMProviderGeneratorBitbucketServer?
    gitea:SCMProviderGeneratorGitea? azureDevOps:SCMProviderGeneratorAzureDevOps? filters:SCMProviderGeneratorFilter[]
    cloneProtocol requeueAfterSeconds:int64? template:ApplicationSetTemplate values{}
    awsCodeCommit:SCMProviderGeneratorAWSCodeCommit?`,
  SCMProviderGeneratorGithub: `organization! api tokenRef:SecretRef? appSecretName allBranches:bool
    excludeArchivedRepos:bool`,
  SecretRef: "secretName! key!",
  SCMProviderGeneratorGitlab: `group! includeSubgroups:bool api tokenRef:SecretRef? allBranches:bool insecure:bool
    includeSharedProjects:bool? topic caRef:ConfigMapKeyRef? includeArchivedRepos:bool`,
  ConfigMapKeyRef: "configMapName! key!",
  SCMProviderGeneratorBitbucket: "owner! user! appPasswordRef:SecretRef? allBranches:bool",
  SCMProviderGeneratorBitbucketServer: `project! api! basicAuth:BasicAuthBitbucketServer? allBranches:bool
    bearerToken:BearerTokenBitbucket? insecure:bool caRef:ConfigMapKeyRef?`,
  BasicAuthBitbucketServer: "username! passwordRef:SecretRef?",
  BearerTokenBitbucket: "tokenRef:SecretRef?",
  SCMProviderGeneratorGitea: "owner! api! tokenRef:SecretRef? allBranches:bool insecure:bool excludeArchivedRepos:bool",
  SCMProviderGeneratorAzureDevOps: "5=organization! api teamProject! accessTokenRef:SecretRef? allBranches:bool",
  SCMProviderGeneratorFilter: "repositoryMatch? pathsExist[] pathsDoNotExist[] labelMatch? branchMatch?",
  SCMProviderGeneratorAWSCodeCommit: "tagFilters:TagFilter[] role region allBranches:bool",
  TagFilter: "key! value",
  DuckTypeGenerator: `configMapRef! name requeueAfterSeconds:int64? labelSelector:LabelSelector
    template:ApplicationSetTemplate values{}`,
  PullRequestGenerator: `github:PullRequestGeneratorGithub? gitlab:PullRequestGeneratorGitLab?
    gitea:PullRequestGeneratorGitea? bitbucketServer:PullRequestGeneratorBitbucketServer?
    filters:PullRequestGeneratorFilter[] requeueAfterSeconds:int64? template:ApplicationSetTemplate
    bitbucket:PullRequestGeneratorBitbucket? azuredevops:PullRequestGeneratorAzureDevOps? values{}
    continueOnRepoNotFoundError:bool`,
  PullRequestGeneratorGithub: "owner! repo! api tokenRef:SecretRef? appSecretName labels[]",
  PullRequestGeneratorGitLab: `project! api tokenRef:SecretRef? labels[] pullRequestState insecure:bool
    caRef:ConfigMapKeyRef?`,
  PullRequestGeneratorGitea: "owner! repo! api! tokenRef:SecretRef? insecure:bool labels[]",
  PullRequestGeneratorBitbucketServer: `project! repo! api! basicAuth:BasicAuthBitbucketServer?
    bearerToken:BearerTokenBitbucket? insecure:bool caRef:ConfigMapKeyRef?`,
  PullRequestGeneratorFilter: "branchMatch? targetBranchMatch? titleMatch?",
  PullRequestGeneratorBitbucket: `owner! repo! api basicAuth:BasicAuthBitbucketServer?
    bearerToken:BearerTokenBitbucketCloud?`,
  BearerTokenBitbucketCloud: "tokenRef:SecretRef?",
  PullRequestGeneratorAzureDevOps: "organization! project! repo! api tokenRef:SecretRef? labels[]",
  MatrixGenerator: "generators:ApplicationSetNestedGenerator[] template:ApplicationSetTemplate",
  ApplicationSetNestedGenerator: `list:ListGenerator? clusters:ClusterGenerator? git:GitGenerator?
    scmProvider:SCMProviderGenerator? clusterDecisionResource:DuckTypeGenerator? pullRequest:PullRequestGenerator?
    matrix:RawJson merge:RawJson selector:LabelSelector? plugin:PluginGenerator?`,
  PluginGenerator: `configMapRef:PluginConfigMapRef! input:PluginInput requeueAfterSeconds:int64?
    template:ApplicationSetTemplate values{}`,
  PluginConfigMapRef: "name!",
  PluginInput: "parameters:RawJson{}",
  MergeGenerator: "generators:ApplicationSetNestedGenerator[] mergeKeys[] template:ApplicationSetTemplate",
  ApplicationSetSyncPolicy: "preserveResourcesOnDeletion:bool applicationsSync?",
  ApplicationSetStrategy: "type rollingSync:ApplicationSetRolloutStrategy? deletionOrder",
  ApplicationSetRolloutStrategy: "steps:ApplicationSetRolloutStep[]",
  ApplicationSetRolloutStep: "matchExpressions:ApplicationMatchExpression[] maxUpdate:IntOrString?",
  ApplicationMatchExpression: "key operator values[]",
  ApplicationPreservedFields: "annotations[] labels[]",
  ApplicationSetResourceIgnoreDifferences: "name jsonPointers[] jqPathExpressions[]",
  ApplicationSetStatus: `conditions:ApplicationSetCondition[] applicationStatus:ApplicationSetApplicationStatus[]
    resources:ResourceStatus[] resourcesCount:int64 health:HealthStatus`,
  ApplicationSetCondition: "type! message! lastTransitionTime:Time status! reason!",
  ApplicationSetApplicationStatus: "application! lastTransitionTime:Time message! status! step! targetRevisions[]",
  ApplicationSetGetQuery: "name appsetNamespace",
  ApplicationSetGenerateRequest: "applicationSet:ApplicationSet?",
  ApplicationSetGenerateResponse: "applications:Application[]",
  ApplicationSetListQuery: "projects[] selector appsetNamespace",
  ApplicationSetList: "metadata:ListMeta items:ApplicationSet[]",
  ApplicationSetCreateRequest: "applicationset:ApplicationSet? upsert:bool dryRun:bool",
  ApplicationSetDeleteRequest: "name appsetNamespace",
  ApplicationSetResponse: "project applicationset:ApplicationSet?",
  ApplicationSetTreeQuery: "name appsetNamespace",
  ApplicationSetTree: "nodes:ResourceNode[]",
  ApplicationSetWatchQuery: "name projects[] selector appSetNamespace resourceVersion",
  ApplicationSetWatchEvent: "type! applicationSet:ApplicationSet!",
};
